import copy
import json
import math
import platform
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
import torchvision
import yaml
from tiny import ROOT
from torch.nn.functional import cross_entropy

from toyshift.errors import UserError
from toyshift.learn import checkpoint, losses, objective, outputs, search
from toyshift.learn.evaluate import extract, predict
from toyshift.learn.hardware import Hardware
from toyshift.learn.loop import Trainer, schedule
from toyshift.learn.network import Convolution, Network, resnet18
from toyshift.learn.setting import ALIGNMENTS, Recipe, Setting

ROWS = yaml.safe_load((ROOT / "params.yaml").read_text())["settings"]
SIGNALS = {name: {key: value for key, value in row.items() if key != "recipe"} for name, row in ROWS.items()}
SIGNALS["lab-aligned"] = {"alignment": "global", "mmd": "joint"}
SIGNALS["scarce"] = {"alignment": "global", "labelled": 2}


def train(run, folder):
    outputs.train(run, folder / "run", folder / "states", None)
    return json.loads((folder / "run" / "record.json").read_text())


def test_the_papers_network_is_torchvisions():
    theirs, ours = torchvision.models.resnet18().eval(), resnet18(64, "7x7-pool").eval()
    theirs.fc = torch.nn.Identity()
    ours.load_state_dict(theirs.state_dict())
    images = torch.randn(2, 3, 64, 64)
    torch.testing.assert_close(ours(images), theirs(images))


@pytest.mark.parametrize("width", [2, 4, 12, 16])
def test_a_narrow_network_gets_the_gradients_of_double_precision(width):
    torch.manual_seed(0)
    network, images = resnet18(width, "3x3").eval(), torch.randn(32, 3, 16, 16)
    exact = copy.deepcopy(network).double()
    exact(images.double()).sum().backward()
    network.to(memory_format=torch.channels_last)(images.to(memory_format=torch.channels_last)).sum().backward()
    found, wanted = (each.layer2[0].downsample[0].weight.grad.double() for each in (network, exact))
    assert (found - wanted).norm() < 1e-3 * wanted.norm()


def test_the_product_on_four_pixels_is_the_convolution():
    layer, maps, back = Convolution(5, 7), torch.randn(3, 5, 2, 2, requires_grad=True), torch.randn(3, 7, 2, 2)
    ours, theirs = layer(maps), torch.nn.functional.conv2d(maps, layer.weight, padding=1)
    torch.testing.assert_close(ours, theirs)
    torch.testing.assert_close(*(torch.autograd.grad(each, (maps, layer.weight), back) for each in (ours, theirs)))


def test_weights_that_see_only_padding_get_no_gradient():
    network = resnet18(8, "7x7-pool").to(memory_format=torch.channels_last)
    images = torch.randn(16, 3, 16, 16).to(memory_format=torch.channels_last)  # the last stage gets one pixel
    with torch.autocast("cpu", torch.bfloat16):
        features = network(images)
    (features * torch.randn_like(features)).sum().backward()
    moved = network.layer4[0].conv1.weight.grad.abs().sum((0, 1)) != 0
    assert moved.tolist() == [[False, False, False], [False, True, False], [False, False, False]]


def test_weights_start_glorot_uniform():
    weight = Network(Setting(), 12).backbone.layer2[0].conv1.weight
    assert weight.abs().max().item() == pytest.approx(math.sqrt(6 / (9 * 64 + 9 * 128)), rel=1e-3)


def test_the_schedule_and_the_ramp_by_hand():
    shares = [schedule(Recipe(), step) for step in (0, 500, 1000, 25_500, 49_999)]
    assert shares == pytest.approx([0.01, 0.505, 1, 0.5, 0], abs=1e-6)
    stepped = Recipe(steps=100, warmup=0, decay="steps")
    assert [schedule(stepped, step) for step in (0, 69, 70, 85, 99)] == pytest.approx([1, 1, 0.1, 0.01, 0.001])
    assert [objective.ramp(p) for p in (0, 0.1, 1)] == pytest.approx([0, 0.462117, 0.999909], abs=1e-6)


@pytest.mark.parametrize("name", SIGNALS)
def test_every_setting_trains_and_leaves_its_files(make_run, tmp_path, name):
    run = make_run(**SIGNALS[name])
    record = train(run, tmp_path)
    predictions = pd.read_csv(tmp_path / "run" / "predictions.csv.gz")
    assert (100 * predictions.groupby("domain")["correct"].mean()).to_dict() == pytest.approx(record["accuracy"])
    network, about = checkpoint.load(tmp_path / "run" / "checkpoint.safetensors")
    assert {f"{head}_head" for head in network.heads} <= set(predictions)

    # The checkpoint alone gives the stored features again.
    stored, pack = np.load(tmp_path / "run" / "features.npz"), run.packs["web"]
    hardware = Hardware(torch.device("cpu"), bfloat16=False)
    rows = pack.manifest.query("split == 'test'")["row"].to_numpy()
    again = extract(network.backbone, pack.images, rows, about["normalisation"]["web"], hardware).numpy()
    kept = stored["features"][(stored["domains"] == "web") & (stored["splits"] == "test")]
    assert np.linalg.norm(again - kept) < 0.05 * np.linalg.norm(kept)
    relabelled = stored["assigned"] != stored["labels"]
    assert (relabelled == (stored["domains"] == "web") * name.startswith(("scrambled", "two-heads"))).all()


@pytest.mark.parametrize(("name", "optimizer"), [("joint", "muon"), *((name, "adam") for name in SIGNALS)])
def test_a_step_reads_nothing_back_from_the_device(make_run, monkeypatch, name, optimizer):
    """The meta device holds no values, so `.item()`, a data-dependent shape or a stray CPU tensor would raise."""
    meta = Hardware(torch.device("meta"), bfloat16=False)
    monkeypatch.setattr(torch.optim.Adam, "step", lambda self: None)  # there is no fused kernel for it
    trainer = Trainer(make_run(recipe={"batch": 32, "optimizer": optimizer}, **SIGNALS[name]), meta)
    assert all(term.is_meta for phase in trainer.phases for term in trainer.step(phase, 1).values())


def test_both_domains_share_one_forward_pass(make_run):
    trainer, seen = Trainer(make_run(labels="two-heads")), []
    trainer.network.backbone.register_forward_pre_hook(lambda _, inputs: seen.append(len(inputs[0])))
    trainer.step(trainer.phases[0], 0)
    assert seen == [16]


def test_an_epoch_shows_every_image_once_with_its_own_label(make_run):
    trainer = Trainer(make_run(labels="scrambled", recipe={"batch": 12}))
    stream, rows = trainer.batches.streams[1], trainer.selections["web"].train
    labels = trainer.run.web_labels[rows["class_id"]]
    expected = {stream.images[row].tobytes(): label for row, label in zip(rows["row"], labels, strict=True)}
    drawn = [pair for step in range(13) for pair in zip(*stream.draw(step, 1), strict=True)]
    assert {image.numpy().tobytes(): label.item() for image, label in drawn} == expected


def test_loss_terms_by_hand(make_run):
    features, targets = torch.randn(8, 32), torch.tensor([0, 1, 2, 0, 1, 0, 2, 2])
    toy, web = features.chunk(2)

    def terms(**row):
        network = Network(make_run(**row).setting, 12)
        return network.heads, objective.classification(make_run(**row), network, features, targets, 0.1)

    heads, found = terms(labels="two-heads", alignment="global")
    assert found["toy_cross_entropy"] == cross_entropy(heads["main"](toy), targets[:4])
    assert found["web_cross_entropy"] == cross_entropy(heads["web"](web), targets[4:])
    assert found["mmd"].item() == pytest.approx(0.462117 * losses.mmd(toy, web).item(), rel=1e-5)
    by_class = losses.class_mmd(toy, web, targets[:4], targets[4:], 12).item()
    assert terms(alignment="class")[1]["class_mmd"].item() == pytest.approx(0.05 * 0.462117 * by_class, rel=1e-5)
    heads, found = terms(alignment="diverged")
    is_web = heads["domain"](features).sigmoid()
    assert found["domain"].item() == pytest.approx(-torch.cat([1 - is_web[:4], is_web[4:]]).log().mean().item())


@pytest.mark.parametrize(
    ("labels", "right", "wrong"), [("consistent", 1, 7), ("different", 13, 1), ("scrambled", 7, 1), ("two-heads", 1, 7)]
)
def test_what_counts_as_right_for_a_web_ball(make_run, labels, right, wrong):
    run = make_run(labels=labels, **({"permutation": "lab"} if labels in ("scrambled", "two-heads") else {}))
    network = Network(run.setting, 12)
    network.heads["main"] = torch.nn.Identity()
    rows = run.packs["web"].manifest.query("`class` == 'ball'")[:2].assign(class_id=1)
    assert predict(run, network, "web", rows, torch.eye(32)[[right, wrong]])["correct"].tolist() == [1, 0]


def test_supcons_probe_leaves_the_encoder_frozen(make_run):
    trainer = Trainer(make_run(domains=["toy"], objective="supcon"))
    encoder, probe = trainer.phases
    trainer.step(encoder, 0)
    before = {name: value.clone() for name, value in trainer.network.state_dict().items()}
    trainer.step(probe, 1)
    changed = {name for name, value in trainer.network.state_dict().items() if not value.equal(before[name])}
    assert changed == {"heads.main.1.weight", "heads.main.1.bias"}


def test_training_lowers_the_loss(make_run, tmp_path):
    train(make_run(recipe={"steps": 100, "batch": 32, "learning_rate": 0.01, "augmentation": "none"}), tmp_path)
    curve = pd.read_csv(tmp_path / "run" / "curves.csv").query("series == 'web_cross_entropy'")
    assert curve["step"].tolist() == list(range(2, 101, 2))
    assert curve["value"].iloc[-1] < curve["value"].iloc[0] / 2


def test_the_same_seed_gives_the_same_files_and_another_seed_does_not(make_run, tmp_path):
    files = []
    for folder, seed in zip("abc", (0, 0, 1), strict=True):
        train(make_run(seed, alignment="class"), tmp_path / folder)
        files.append({path.name: path.read_bytes() for path in (tmp_path / folder).glob("*/*")})
    assert {name for name in files[0] if files[0][name] != files[1][name]} == {"timing.json"}
    assert files[0]["features.npz"] != files[2]["features.npz"]


def test_a_loss_that_turns_nan_stops_the_run_and_records_nothing(make_run, tmp_path):
    with pytest.raises(UserError, match=r"tiny: the loss is not finite at step \d"):
        train(make_run(recipe={"learning_rate": 1e38, "steps": 10**4}), tmp_path)
    assert not list(tmp_path.rglob("*.*"))


@pytest.mark.parametrize("alignment", [name for name in ALIGNMENTS if name != "none"])
def test_every_alignment_signal_reaches_the_backbone(make_run, alignment):
    def weights(**row):
        trainer = Trainer(make_run(recipe={"batch": 32}, **row))
        for step in range(3):
            trainer.step(trainer.phases[0], step)
        return trainer.network.backbone.conv1.weight

    assert not weights(alignment=alignment).equal(weights())


def test_the_search_picks_the_best_trial_and_outlives_one_that_diverges(make_run, tmp_path):
    grid = {"learning_rate": [1e-9, 0.02, 1e38]}
    run = make_run(recipe={"steps": 80, "batch": 32, "augmentation": "none"}, search={"grid": grid})
    tuned, summary = search.choose(run, tmp_path, tmp_path)
    assert tuned.setting.recipe.learning_rate == 0.02
    assert summary["trials"][2]["validation_accuracy"] is None
    shared = make_run(recipe=run.setting.recipe.model_dump(), labels="scrambled", search={"grid": grid, "shared": True})
    assert all(search.recorded(shared, trial, tmp_path) for trial in shared.setting.trials())


def test_a_file_that_is_no_checkpoint_is_refused_without_running_it(tmp_path):
    torch.save(torch.nn.Linear(1, 1), tmp_path / "model.pt")
    with pytest.raises(UserError, match="not a toyshift checkpoint"):
        checkpoint.load(tmp_path / "model.pt")


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_freed_memory_is_not_faulted_in_again():
    code = """
import resource
from toyshift.learn.heap import keep_freed_memory
keep_freed_memory()
for _ in range(2):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    b"x" * 2**26
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""
    assert int(subprocess.check_output([sys.executable, "-c", code])) < 16  # of its 16,384 pages, or 32 huge ones


def test_training_accuracy_is_that_of_the_labelled_training_images(make_run, tmp_path):
    run = make_run(labelled=0, recipe={"steps": 30})
    record, trainer = train(run, tmp_path), Trainer(run)
    trainer.fit(tmp_path / "again")
    rows = trainer.selections["toy"].train
    images, normalisation = run.packs["toy"].images, run.normalisation("toy")
    features = extract(trainer.network.backbone, images, rows["row"].to_numpy(), normalisation, trainer.hardware)
    right = trainer.network.heads["main"](features).argmax(1).numpy() == rows["class_id"]
    assert record["training_accuracy"] == {"toy": pytest.approx(100 * right.mean()), "web": None}


@pytest.mark.parametrize("goal", ["cross-entropy", "supcon"])
def test_curves_change_nothing_that_is_learned(make_run, tmp_path, goal):
    for name, recipe in {"plain": {}, "watched": {"evaluations": 2, "curve_images": 2}}.items():
        train(make_run(objective=goal, recipe=recipe), tmp_path / name)
    plain, watched = ((tmp_path / name / "run" / "features.npz").read_bytes() for name in ("plain", "watched"))
    curve = pd.read_csv(tmp_path / "watched" / "run" / "curves.csv").query("series == 'toy_accuracy'")
    assert plain == watched
    assert curve.query("phase != 'probe'")["step"].tolist() == [2, 4]
    assert (curve["value"] * 24 / 100).round(3).mod(1).eq(0).all()  # two images of twelve classes


def test_an_encoder_is_scored_by_the_nearest_class_mean(make_run, tmp_path):
    run = make_run(objective="supcon", domains=["toy"], recipe={"steps": 20, "evaluations": 1, "curve_images": 99})
    trainer = Trainer(run)
    trainer.fit(tmp_path)
    known, asked, _ = trainer.selections["toy"]

    def directions(rows):
        images, normalisation = run.packs["toy"].images, run.normalisation("toy")
        features = extract(trainer.network.backbone, images, rows["row"].to_numpy(), normalisation, trainer.hardware)
        return features / features.norm(dim=1, keepdim=True)

    means = [directions(known[known["class_id"] == number]).mean(0) for number in range(12)]
    said = [np.argmax([each @ mean / mean.norm() for mean in means]) for each in directions(asked)]
    curve = trainer.curves().query("phase == 'encoder' and series == 'toy_accuracy'")
    assert curve["value"].item() == pytest.approx(100 * (asked["class_id"] == said).mean())
