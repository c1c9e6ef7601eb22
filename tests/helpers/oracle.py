"""The paper's equations as slow loops, on transformers' own padded forward pass.

Nothing here comes from `mist`.
"""

import torch


def sp(z):
    return torch.logaddexp(z, torch.zeros_like(z))


def mean(values):
    return sum(values) / len(values)


def bound(positives, negatives):
    return mean([-sp(-u @ v) for u, v in positives]) - mean([sp(u @ v) for u, v in negatives])


def sequence(originals, copies):
    pairs = [(i == j, (u, v)) for i, u in enumerate(originals) for j, v in enumerate(copies)]
    return bound([p for same, p in pairs if same], [p for same, p in pairs if not same])


def token(texts):
    """`texts` holds a (tokens, d) tensor for each text."""
    pairs = [
        (i == j, (a.mean(0), f))
        for i, a in enumerate(texts)
        for j, b in enumerate(texts)
        for f in b
    ]
    return bound([p for same, p in pairs if same], [p for same, p in pairs if not same])


def assignments(sentences, centroids, alpha=1):
    kernels = [
        [(1 + ((g - mu) ** 2).sum() / alpha) ** (-(alpha + 1) / 2) for mu in centroids]
        for g in sentences
    ]
    return [[value / sum(row) for value in row] for row in kernels]


def cluster(sentences, centroids):
    q = assignments(sentences, centroids)
    totals = [sum(row[k].item() for row in q) for k in range(len(centroids))]
    divergences = []
    for row in q:
        weights = [value.item() ** 2 / total for value, total in zip(row, totals, strict=True)]
        p = [weight / sum(weights) for weight in weights]
        divergences.append(sum(a * torch.log(a / b) for a, b in zip(p, row, strict=True)))
    return mean(divergences)


def contrastive(first, second):
    both = [z / z.norm() for z in (*first, *second)]
    losses = []
    for i, z in enumerate(both):
        twin = both[(i + len(first)) % len(both)]
        others = sum(torch.exp(z @ w / 0.5) for j, w in enumerate(both) if j != i)
        losses.append(-torch.log(torch.exp(z @ twin / 0.5) / others))
    return mean(losses)


def encode(model, tokenizer, texts, scale=1.0):
    """Each text's token vectors, from a batch padded to 32."""
    batch = tokenizer(
        texts, padding="max_length", truncation=True, max_length=32, return_tensors="pt"
    )
    states = model(input_ids=batch.input_ids, attention_mask=batch.attention_mask).last_hidden_state
    return [
        scale * row[mask.bool()] for row, mask in zip(states, batch.attention_mask, strict=True)
    ]


def mist_loss(a, b, centroids, beta=1, eta=2, lam="adaptive", weights="paper"):
    if lam == "adaptive":
        lam = 0.1 * max(0, round(0.1 * mean([len(text) for text in a + b])) - 1)
    first, second = ([text.mean(0) for text in view] for view in (a, b))
    i_seq, i_tok, kl = sequence(first, second), (token(a) + token(b)) / 2, cluster(first, centroids)
    if weights == "code":
        return -0.008 * i_seq - 0.01 * lam * i_tok + 0.02 * kl
    loss = beta * (-(1 - lam) * i_seq - lam * i_tok) + eta * kl
    return loss / 100 if weights == "scaled" else loss


def sccl_loss(originals, a, b, centroids, head):
    first, second = ([head(text.mean(0)) for text in view] for view in (a, b))
    return 10 * contrastive(first, second) + cluster([t.mean(0) for t in originals], centroids)
