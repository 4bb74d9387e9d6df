"""`spacy project run all`, in a copy of the project."""

import os
import subprocess
import sys
import time
import zipfile

import spacy
import srsly


def test_the_default_workflow_ends_in_a_wheel_that_loads(project, run, tmp_path):
    result = run("all")
    assert result.returncode == 0, result.stdout + result.stderr
    assert "invented sample" in result.stdout
    assert "--vars.corpus=alpino" in result.stdout
    scores = srsly.read_json(project / "metrics" / "sample-joint.raw-text.json")
    assert min(scores["dep_las"], scores["const_f1"], scores["sents_f"]) > 0.5

    (wheel,) = (project / "packages").glob("nl_multipointer_sm-*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    (metadata,) = (tmp_path / "site").glob("*.dist-info/METADATA")
    assert "Requires-Dist: spacy-multipointer" in metadata.read_text().replace("_", "-")
    (folder,) = (tmp_path / "site" / "nl_multipointer_sm").glob("nl_multipointer_sm-*")
    nlp = spacy.load(folder)
    assert len(nlp("Zij leest een boek. Hij slaapt.")._.trees) == 2
    calibrated = set(nlp.get_pipe("parser").cfg["calibration"])
    assert calibrated == {"dependencies", "constituents", "trees"}


def test_own_files_go_in_through_variables_and_a_killed_run_resumes(project, run):
    files = [f"--vars.{s}_constituents=assets/sample/{s}.export" for s in ("train", "dev")]
    result = run("prepare", ".", "--vars.corpus=mine", *files)
    assert "train: 140 sentences with constituents, 0 with dependencies" in result.stdout

    command = [sys.executable, "-m", "spacy_multipointer", "train", "configs/joint.cfg"]
    command += [f"--paths.{split}=corpus/mine/{split}.spacy" for split in ("train", "dev")]
    command += ["--output", "out", "--steps", "120"]
    progress = project / "out" / "checkpoints" / "progress.json"
    with subprocess.Popen(command, cwd=project, stdout=subprocess.DEVNULL) as process:
        while not (progress.exists() and srsly.read_json(progress)["last_step"]):
            assert process.poll() is None
            time.sleep(0.02)
        process.kill()
    reached = srsly.read_json(progress)

    options = {"cwd": project, "capture_output": True, "encoding": "utf8", "env": os.environ}
    resumed = subprocess.run(command, **options)
    assert f"Resuming at step {reached['last_step']}" in resumed.stdout, resumed.stderr
    best = spacy.load(project / "out" / "model-best")
    assert best.meta["performance"]["joint_las"] > reached["best_score"]
    assert best.config["training"]["max_steps"] == 120
    assert best("Zij leest een boek.")._.constituents
