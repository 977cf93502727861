from text_det2.cli.export import export
from text_det2.engine.checkpoints import read_checkpoint


def test_a_run_and_its_new_export_find_the_recorded_words(family, assert_finds_recorded_words):
    assert_finds_recorded_words(family / "run")
    export(["--model", f"{family}/run", "--output", f"{family}/again"], standalone_mode=False)
    assert_finds_recorded_words(family / "again")


def optimiser_steps(checkpoint):
    return max(
        state["step"] for state in checkpoint["trainer"]["_trainer"]["optimizer"]["state"].values()
    )


def test_a_run_resumes(family, stored, train_net, assert_finds_recorded_words):
    run, data = family / "run", [stored / "labels", stored / "images"]
    before, bests = read_checkpoint(run / "model_final.pth"), list(run.glob("model_best*"))
    steps = before["iteration"] + 1 + 3
    train_net(
        *("--resume", "--train", *data, *(["--val", *data] if bests else [])),
        *("SOLVER.MAX_ITER", steps, "OUTPUT_DIR", run),
        config=run / "config.yaml",
    )
    after = read_checkpoint(run / "model_final.pth")
    assert after["iteration"] + 1 == after["trainer"]["hooks"]["LRScheduler"]["last_epoch"] == steps
    # A cascade's busiest weights move at two steps in three.
    assert optimiser_steps(after) - optimiser_steps(before) == {"pan": 3, "cascade": 2}[family.name]
    assert list(run.glob("model_best*")) == bests  # its validation data is known again
    for best in bests:
        best.unlink()
    assert_finds_recorded_words(run, least_iou=0.8, score_error=0.05)
