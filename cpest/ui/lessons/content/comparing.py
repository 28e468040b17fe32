"""The lesson on comparing two rates when the groups are not alike. Its numbers are made up."""

from cpest.plot import theme
from cpest.ui.lessons.formula import Formula, cases
from cpest.ui.lessons.lesson import Chapter, Lesson
from cpest.ui.lessons.questions import RIGHT, ChoiceQuestion, NumberQuestion
from cpest.ui.lessons.stage import Figure, StageTable, View, whole_slider

CHAPTER = Chapter("Comparing")
PATIENTS = 100
CURES = {"New": (0.9, 0.5), "Old": (0.8, 0.4)}  # Of mild cases, and of severe ones.
STYLES = {"New": "unit", "Old": "prior"}


def treatment(name: str, severe: Formula) -> tuple[Formula, list[str], list[theme.Trace]]:
    """Count a treatment's cures, and return them with its row of the table and its line in the chart."""
    if_mild, if_severe = CURES[name]
    mild = PATIENTS - severe
    cured = mild * if_mild + severe * if_severe
    row = [name, f"{mild * if_mild} of {mild}", f"{severe * if_severe} of {severe}", f"{cured} of {PATIENTS}"]
    side = "top right" if name == "New" else "bottom left"
    label = {"mode": "markers+text", "text": [f"{name}: {cured}"], "textposition": side, "cliponaxis": False}
    traces = [
        theme.line(STYLES[name], [0, PATIENTS], [PATIENTS * if_mild, PATIENTS * if_severe], f"{name} treatment"),
        theme.dots(STYLES[name], [severe], [cured], name, 14, showlegend=False, **label),
    ]
    return cured, row, traces


@CHAPTER.lesson("simpson", "Better for everyone, worse overall")
def simpson() -> Lesson:
    severe_new = whole_slider("severe_new", "Severe cases, of the 100 on New", 80, 0, PATIENTS, step=10)
    severe_old = whole_slider("severe_old", "Severe cases, of the 100 on Old", 20, 0, PATIENTS, step=10)
    new, new_row, new_traces = treatment("New", severe_new)
    old, old_row, old_traces = treatment("Old", severe_old)
    axes = theme.axis("Severe cases, of 100 patients", -3, 103), theme.axis("Cured, of 100", 30, 100)
    return Lesson(
        guess=ChoiceQuestion(
            "A new treatment cured 58 of 100 patients, and the old one 72 of 100. Each patient was a mild or a severe "
            "case. Can the new one be better for the mild, and also for the severe?",
            {
                "No, or it would be better overall": "That holds if both have the same mix of patients.",
                "Only by luck, since 100 patients are few": "The same shares can hold among millions.",
                "Yes, however many patients there are": RIGHT,
            },
            "Doctors gave the new treatment mostly to severe cases, who do worse on either. This is Simpson's paradox.",
        ),
        task="New's line is above Old's at every mix. Move the dots until both treatments have the same mix.",
        controls=[severe_new, severe_old],
        view=View(
            Figure("Cures against the mix of patients", [*new_traces, *old_traces], *axes),
            [
                "Like for like, the new one is 10 points better: it cures 90% of the mild against 80%, and 50% of "
                "the severe against 40%.",
                cases(
                    (
                        severe_new.equals(severe_old),
                        f"With the same mix, the totals show that too: {new} against {old}. Drawing lots for the "
                        "treatment gives the same mix on average, also in what nobody recorded.",
                    ),
                    (new < old, f"Yet it looks worse overall, {new} against {old}, because it has the harder cases."),
                    (new < old + 10, f"The totals, {new} against {old}, understate that: it has the harder cases."),
                    otherwise=f"The totals, {new} against {old}, overstate that: it has the easier cases.",
                ),
            ],
            table=StageTable(["Cured by", "Mild", "Severe", "All"], [new_row, old_row]),
        ),
        exercises=[
            NumberQuestion(
                "Give each treatment 50 severe cases. How many more of its 100 patients does the new one cure?",
                10,
                0,
                "70 against 60. With the same mix, the overall gap is the gap within each kind of case.",
                hint="Set both sliders to 50, and subtract the totals.",
                limits=(0, 100),
            ),
            ChoiceQuestion(
                "When is the like-for-like gap the effect of choosing the new treatment?",
                {
                    "Always, since severity is allowed for": "Suppose that the young also got it more often.",
                    "Once there are enough patients": "More patients narrow an interval, and leave a bias as it is.",
                    "If nothing unrecorded decided who got it, and severity came first": RIGHT,
                },
                "Allow for all that came before the choice and swayed it. Do not allow for what the treatment itself "
                "caused, since that hides part of its effect.",
            ),
        ],
    )
