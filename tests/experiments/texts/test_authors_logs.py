import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mist.errors import InputError
from mist.experiments.runs import training_job
from mist_book.texts import logs
from mist_book.texts.logs import first_step


def write_log(checkout, name, rows, right_by_step):
    """A log as the authors' code leaves it: the training split, then the hold-out."""
    writer = pytest.importorskip("tensorboardX.record_writer")
    from tensorboardX.proto.event_pb2 import Event
    from tensorboardX.summary import scalar

    path = checkout / "results" / "a folder" / f"events.out.tfevents.{name}"
    path.parent.mkdir(parents=True, exist_ok=True)
    file = writer.RecordWriter(str(path))
    for step, right in right_by_step.items():
        for tag, value in [("acc_model", 0.1), ("acc", right / rows), ("acc", 1 / 3)]:
            file.write(Event(step=step, summary=scalar(f"Test/{tag}", value)).SerializeToString())
    file.close()
    return path


def test_the_bands_are_the_percentiles_of_the_logs_whose_dataset_is_sure(tmp_path):
    for i in range(11):
        write_log(tmp_path, i, 2225, {0: 1401, 50: 1402, 1200: 2001 + 10 * i, 1300 + 100 * i: 7})
    write_log(tmp_path, "short", 2225, {0: 1401, 600: 1801})
    write_log(tmp_path, "T or S", 9998, {0: 6601, 1200: 7801})
    write_log(tmp_path, "no benchmark", 3001, {0: 2002, 1200: 2503})
    job = logs.bands_job(str(tmp_path))
    record, _ = job.get()
    assert record["counts"] == {"found": 14, "used": 11, "no last step": 1, "in doubt": 2}
    table = logs.bands(logs.bands_job().load()).set_index(["dataset", "step"])
    assert list(table.index) == [("tweet", 0), ("tweet", 1200)]
    expected = [11, *np.array([2011, 2051, 2091]) / 22.25]
    assert list(table.loc["tweet", 1200]) == pytest.approx(expected, abs=0.01)
    assert str(tmp_path) not in job.path.read_text()


def test_a_log_that_was_cut_off_is_read_as_far_as_it_goes(tmp_path):
    path = write_log(tmp_path, "cut", 8, {0: 2, 100: 4})
    whole = path.read_bytes()
    for size in range(len(whole)):
        path.write_bytes(whole[:size])
        assert logs.read_curve(path) in ({}, {0: 0.25}, {0: 0.25, 100: 0.5})
    assert len(logs.read_curve(path)) == 2


def test_a_folder_without_logs_is_refused(tmp_path):
    with pytest.raises(InputError, match="clustering_mist"):
        logs.derive(str(tmp_path))


@given(st.integers(0, 999))
def test_the_rows_scored_and_the_first_score_name_the_dataset(seed):
    cases = [
        ("googlenews-ts", 9999, 0.64),
        ("googlenews-t", 9998, 0.64),
        ("googlenews-s", 11108, 0.68),
        ("stackoverflow", 18000, 0.81),
        ("biomedical", 20000, 0.44),
        ("agnews", 7200, 0.83),
    ]
    for name, rows, first in cases:
        right = [round(first * rows), *np.random.default_rng(seed).integers(rows, size=20)]
        curve = {100 * i: float(np.float32(n / rows)) for i, n in enumerate(right)}
        assert logs.dataset_of(curve) == name


def test_the_first_steps_terms_are_those_that_a_run_trains_on(tiny, monkeypatch):
    monkeypatch.setenv("MIST_PRECISION", "fp32")
    changes = {"model": tiny(), "weights": "scaled", "steps": 1, "max_rows": 40}
    run = training_job("sample", "smoke", "mist", lam=0, **changes)
    found = first_step(run)["terms"]
    trained = run.execute()
    with_tokens = training_job("sample", "smoke", "mist", lam=0.5, **changes).execute()
    assert found["loss"] == pytest.approx(trained["first_losses"][0], abs=1e-5)
    for term in ("sequence", "token", "cluster"):
        assert found[term] == pytest.approx(with_tokens["losses"][term][0], abs=1e-4)
