"""The lesson on maximum likelihood in a Bayesian network."""

from cpest.common.wording import percent
from cpest.networks.studies.three_variables import Tally
from cpest.ui.lessons.formula import ThreeVariables, cases
from cpest.ui.lessons.lesson import Chapter, Lesson
from cpest.ui.lessons.questions import RIGHT, ChoiceQuestion, NumberQuestion, percent_question
from cpest.ui.lessons.stage import Likelihood, Link, View, whole_slider

CHAPTER = Chapter("Networks")


@CHAPTER.lesson("maximum-likelihood", "Why the usual ML estimate is wrong")
def maximum_likelihood() -> Lesson:
    ill = whole_slider("x2_y", "Ill and positive on test 2, of 50", 0, 0, 10)
    healthy = whole_slider("x2_not_y", "Healthy and positive on test 2, of 50", 1, 0, 10)
    counts = Tally(y=50, x1_y=50, x2_y=ill, not_y=50, x1_not_y=1, x2_not_y=healthy)
    estimates = ThreeVariables(*counts)
    wrong, right = estimates.wrong_ml, estimates.right_ml
    answer = float(Tally(50, 50, 0, 50, 1, 1).right_ml())
    return Lesson(
        guess=percent_question(
            "A clinic has records of 50 ill and 50 healthy patients. Test 1 was positive for all the ill and for one "
            "healthy patient. Test 2 was positive only once, for a healthy patient. A new patient is positive on "
            "both. What is the chance that they are ill?",
            answer,
            0.08,
            "The usual recipe fits the network to the records, and says 0%, because no ill patient was positive on "
            "test 2. But the new patient's tests are data too. Maximum likelihood on all the data says "
            f"{percent(answer)}.",
        ),
        task="Give one ill patient a positive test 2, and watch wrong ML leap. Then set both sliders to 0.",
        controls=[ill, healthy],
        view=View(
            Likelihood(estimates),
            [
                "Right ML, which is fitted to the records and the new patient's tests, says "
                f"{right}. Bayes says {estimates.bayes}.",
                cases(
                    (
                        (ill + healthy).equals(0),
                        "Wrong ML is undefined. Nobody in the records was positive on test 2, so its tables call the "
                        "new patient impossible.",
                    ),
                    (
                        ill.equals(0),
                        "Wrong ML says 0. No ill patient in the records was positive on test 2, and it takes that "
                        "for impossible.",
                    ),
                    (abs(wrong - right) < 0.0005, f"Wrong ML says {wrong} too."),
                    otherwise=f"Wrong ML, fitted to the records alone, says {wrong}: a gap of {abs(wrong - right):2}.",
                ),
            ],
            link=Link("ml_gap", counts._asdict()),
        ),
        exercises=[
            NumberQuestion(
                "Let one ill and one healthy patient be positive on test 2. What does wrong ML say now?",
                float(Tally(50, 50, 1, 50, 1, 1).wrong_ml()),
                0.005,
                "One record has moved it from 0 to almost 1, while right ML has hardly moved.",
                hint="Set both sliders to 1.",
            ),
            ChoiceQuestion(
                "What does right ML use that wrong ML leaves out?",
                {
                    "A prior count in every cell": "That is Bayes.",
                    "The new patient's test results": RIGHT,
                    "Whether the new patient is ill": "Nobody knows that: it is the question.",
                },
                "Fitting the tables first and conditioning afterwards agrees with Bayesian estimation, but not with "
                "maximum likelihood.",
            ),
        ],
    )
