"""The second round's tests: one statement each, with the papers' own controls, and our questions apart from theirs."""

from collections.abc import Callable

from toyshift.report import effects, published
from toyshift.report.alignment_tables import UNPRUNED
from toyshift.report.comparisons import MORE, MORE_OVERLAP, NO_WORSE, SIGNALS, Claim
from toyshift.report.effects import ASSIGNED_MIXING, MIXING, OVERLAP, accuracy, differences
from toyshift.report.verdicts import Rule

SAME_ACCURACY = Rule("within", 5, error=0.1)  # two one-sided tests at 5%
NO_DROP = Rule("at least", -5, error=0.1)  # the lower of them
MORE_BY_VIEW = Rule("gain", 5)
SAME_MIXING = Rule("within", 0.1, error=0.1)
MORE_MIXING = Rule("gain", 0.1)

ALIGNED, DIVERGED, JOINT = ("aligned", "class-aligned"), ("diverged", "class-diverged"), ("joint", *SIGNALS)
TOY, WEB = accuracy("toy"), accuracy("web")
BOTH = [TOY, WEB]
CE_TOY, CE_WEB = ("cross-entropy", "toy"), ("cross-entropy", "web")
SUPCON_TOY, SUPCON_WEB = ("supcon", "toy"), ("supcon", "web")


def _accuracies(settings: tuple[str, ...], baseline: str) -> Callable[[], str]:
    return lambda: (
        f"{published.gains('toy_accuracy', settings, baseline)} points on Toybox, and "
        f"{published.gains('web_accuracy', settings, baseline)} on IN-12."
    )


def _overlaps(settings: tuple[str, ...], baseline: str) -> Callable[[], str]:
    return lambda: (
        f"Overlap per point is {published.levels(UNPRUNED, settings)}, "
        f"against {published.levels(UNPRUNED, [baseline])} for {baseline}."
    )


def _not_asked() -> str:
    return "Neither paper asks."


STATEMENTS = (
    Claim(
        "1a",
        "Accuracy is comparable under every signal",
        "Each of four signals against plain joint training, in each domain.",
        _accuracies(SIGNALS, "joint"),
        differences(BOTH, SIGNALS, ["joint"], SAME_ACCURACY),
    ),
    Claim(
        "1b",
        "No signal causes a major drop in accuracy",
        "The same differences, on one side.",
        _accuracies(SIGNALS, "joint"),
        differences(BOTH, SIGNALS, ["joint"], NO_DROP),
    ),
    Claim(
        "2a",
        "Joint training beats toys alone on toys",
        "Each of the five joint settings of Experiment 1 against training on toys.",
        lambda: f"{published.gains('toy_accuracy', JOINT, 'toy')} points.",
        differences([TOY], JOINT, ["toy"], MORE),
    ),
    Claim(
        "2b",
        "Joint training beats toys alone on the web",
        "The same, on web images.",
        lambda: f"{published.gains('web_accuracy', JOINT, 'toy')} points.",
        differences([WEB], JOINT, ["toy"], MORE),
    ),
    Claim(
        "3a",
        "Alignment raises overlap",
        "Global and class alignment against plain joint training.",
        _overlaps(ALIGNED, "joint"),
        differences([OVERLAP], ALIGNED, ["joint"], MORE_OVERLAP),
    ),
    Claim(
        "3b",
        "Divergence lowers overlap",
        "Plain joint training against each of the two diverged settings.",
        _overlaps(DIVERGED, "joint"),
        differences([OVERLAP], ["joint"], DIVERGED, MORE_OVERLAP),
    ),
    Claim(
        "3c",
        "Plain joint training keeps the domains apart",
        "Its overlap against log ¼, which points spread evenly over the layout would give.",
        lambda: f"Overlap per point is {published.levels(UNPRUNED, ['joint'])}.",
        effects.joint_stays_apart,
    ),
    Claim(
        "4",
        "Web clusters are denser than toy clusters",
        "The ratio of densities at equal n, in each of the five joint settings of Experiment 1.",
        lambda: f"IN-12 clusters are {published.levels('density_ratio', JOINT)} times as dense.",
        effects.web_is_denser,
    ),
    Claim(
        "5",
        "Scrambled labels generalise to unseen images",
        "Accuracy on them is nearer to that of joint training than to chance, with and without global alignment.",
        _accuracies(("scrambled", "scrambled-aligned"), "joint"),
        effects.scrambled_labels_generalise,
    ),
    Claim(
        "6a",
        "Inconsistent class alignment lowers the overlap of true pairs",
        "Under scrambled labels, global against class alignment, as in the paper.",
        _overlaps(("scrambled-class-aligned",), "scrambled-aligned"),
        differences([OVERLAP], ["scrambled-aligned"], ["scrambled-class-aligned"], MORE_OVERLAP),
    ),
    Claim(
        "6b",
        "The network ignores that signal",
        "Class alignment against none, in the mixing of the pairs that it pulls together.",
        lambda: "Inferred from 6a. Those pairs are not measured.",
        differences([ASSIGNED_MIXING], ["scrambled-class-aligned"], ["scrambled"], SAME_MIXING),
    ),
    Claim(
        "7a",
        "With two heads, classes correspond unprompted",
        "The toy head on web images, against a network trained on toys alone.",
        lambda: f"{published.gains('web_accuracy', ['two-heads'], 'toy')} points.",
        differences([WEB], ["two-heads"], ["toy"], MORE),
    ),
    Claim(
        "7b",
        "Global alignment strengthens that",
        "The toy head on web images, with alignment against without.",
        lambda: f"{published.gains('web_accuracy', ['two-heads-aligned'], 'two-heads')} points.",
        differences([WEB], ["two-heads-aligned"], ["two-heads"], MORE),
    ),
    Claim(
        "7c",
        "Two heads give more overlap than one",
        "Against plain joint training, though the paper's words may take in its single-domain networks too.",
        _overlaps(("two-heads",), "joint"),
        differences([OVERLAP], ["two-heads"], ["joint"], MORE_OVERLAP),
    ),
    Claim(
        "9a",
        "SupCon beats cross-entropy on the web",
        "Accuracy, with equally many images through the encoder.",
        lambda: f"{published.lead(SUPCON_WEB, CE_WEB)} points on CIFAR-10. Only SupCon has stated epochs.",
        effects.supcon_wins("web"),
    ),
    Claim(
        "9b",
        "SupCon beats cross-entropy on toys",
        "The same, on unseen toys.",
        lambda: f"{published.lead(SUPCON_TOY, CE_TOY)} points on seen toys, though its conclusion favours SupCon.",
        effects.supcon_wins("toy"),
    ),
    Claim(
        "10",
        "Toys give higher accuracy than the web",
        "ToddlerNet's own cells, with its random split of frames, for each objective.",
        lambda: (
            f"{published.lead(CE_TOY, CE_WEB)} points with cross-entropy, and "
            f"{published.lead(SUPCON_TOY, SUPCON_WEB)} with SupCon."
        ),
        effects.toys_over_web("toddlernet", effects.OWN_ACCURACY, MORE),
    ),
    Claim(
        "11",
        "Views matter more than objects",
        "Accuracy on unseen toys at equal images, from the grid's most objects to its fewest, for each doubling.",
        lambda: "Inferred from the accuracies of 10. Neither views nor objects are varied.",
        effects.views_beat_objects,
    ),
    Claim(
        "12",
        "SupCon's features are tighter within a class",
        "The share of variance within classes, in each domain.",
        lambda: "A diagram and t-SNE plots. It is not measured.",
        effects.supcon_is_tighter,
    ),
    Claim(
        "13",
        "Training on toys groups features by viewpoint",
        "How often an unseen toy's nearest image of another toy shows the same view, against training on the web.",
        lambda: "t-SNE plots of both. Viewpoint is not measured.",
        effects.toys_over_web("objectives", effects.SAME_VIEW, MORE_BY_VIEW),
    ),
)

QUESTIONS = (
    Claim(
        "A",
        "Alignment mixes the domains in the full feature space",
        "Class mixing with global and class alignment, against plain joint training.",
        _not_asked,
        differences([MIXING], ALIGNED, ["joint"], MORE_MIXING),
    ),
    Claim(
        "B",
        "Scrambling the labels costs little accuracy",
        "Against joint training on the true labels, in each domain.",
        _accuracies(("scrambled",), "joint"),
        differences(BOTH, ["scrambled"], ["joint"], NO_WORSE),
    ),
    Claim(
        "C",
        "With two heads, the web head knows toys too",
        "Its accuracy on toys, against a network trained on the web alone.",
        _not_asked,
        effects.web_head_knows_toys,
    ),
    Claim(
        "D",
        "Overlap ranks settings stably",
        "Rank agreement across UMAP seeds, layouts, n and neighbours, with known shifts, and with class mixing.",
        _not_asked,
        effects.ranks_stably("overlap"),
    ),
    Claim(
        "E",
        "Density ranks settings stably",
        "Rank agreement within a domain, across UMAP seeds, layouts, n and neighbours.",
        _not_asked,
        effects.ranks_stably("density"),
    ),
    Claim(
        "F",
        "Unseen toys give higher accuracy than the web",
        "With the same classes and compute, for each objective.",
        _not_asked,
        effects.toys_over_web("objectives", effects.OWN_ACCURACY, MORE),
    ),
    Claim(
        "G",
        "SupCon's features transfer better to the other domain",
        "A linear probe there, at equal compute.",
        _not_asked,
        effects.supcon_transfers_better,
    ),
    Claim(
        "H",
        "Class alignment mixes the pairs that share a scrambled label more than global alignment does",
        "Their class mixing, under each of the two.",
        _not_asked,
        differences([ASSIGNED_MIXING], ["scrambled-class-aligned"], ["scrambled-aligned"], MORE_MIXING),
    ),
)
