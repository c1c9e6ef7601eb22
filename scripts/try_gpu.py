"""Try every GPU path on a machine that has no network. book/gpus.md says how."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
INPUTS = ROOT / "build" / "gpu-inputs"
MODEL, DATA = INPUTS / "MiniLM-half", INPUTS / "data"
FILES = ("benchmarks/tweet.tsv", "augmented/tweet.bert20.csv")


def prepare() -> int:
    """Fetch Tweet and its augmented texts, and store MiniLM's weights in half precision."""
    from mist.encoder import load_model
    from mist.runtime.downloads import fetch
    from mist.settings import SMALL_MODEL

    for name in FILES:
        (DATA / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(fetch(name), DATA / name)
    load_model(SMALL_MODEL, "cpu").half().save(str(MODEL), create_model_card=False)
    size = sum(path.stat().st_size for path in INPUTS.rglob("*") if path.is_file())
    print(f"{INPUTS.relative_to(ROOT)} holds {size / 1e6:.0f} MB. Copy it with the checkout.")
    return 0


def run(device: str, smoke: bool, out: Path) -> int:
    """Run the three parts, each even if an earlier one failed. The exit status is 1 if any did."""
    if not MODEL.is_dir():
        sys.exit(f"{INPUTS} is missing. Make it with --prepare, on a machine with a network.")
    parameters = {
        "dataset": "tweet",
        "seeds": 1,
        "profile": "smoke" if smoke else "laptop",
        "device": device,
        "settings": {"model": str(MODEL)},
    }
    notebook = ["notebooks/main_results.ipynb", str(out / "main_results.ipynb")]
    parts = {
        "GPU tests": ["pytest", "-m", "gpu", "tests/fast", "tests/experiments/timing"],
        "mist check": ["mist", "check", "--device", device, *(["--smoke"] if smoke else [])],
        "papermill": ["papermill", *notebook, "-y", json.dumps(parameters)],
    }
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        # Scores from rounded weights are no records, so only the check's timings are kept.
        path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        places = {"MIST_DATA": str(DATA), "MIST_RESULTS": scratch, "PYTHONPATH": path}
        env = os.environ | places | {"HF_HUB_OFFLINE": "1"}
        failed = [
            name
            for name, command in parts.items()
            if subprocess.run([sys.executable, "-m", *command], cwd=ROOT, env=env).returncode
        ]
        for record in Path(scratch).glob("benchmarks/*.json"):
            shutil.copy(record, out)
    print(f"Failed: {', '.join(failed)}." if failed else f"All three parts passed. See {out}.")
    return int(bool(failed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--prepare", action="store_true", help="only gather the inputs, which needs a network")
    add("--device", default="cuda", choices=["cuda", "mps", "cpu"], help="default: cuda")
    add("--smoke", action="store_true", help="run at a tiny size")
    add("--out", type=Path, default=ROOT / "build" / "gpu-outputs", help="a folder for the outputs")
    args = parser.parse_args()
    sys.exit(prepare() if args.prepare else run(args.device, args.smoke, args.out.resolve()))
