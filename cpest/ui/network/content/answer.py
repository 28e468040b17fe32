"""An answer in words, numbers and pictures."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from cpest.common.errors import counted, listed
from cpest.common.notes import of_kind
from cpest.common.wording import number
from cpest.networks.answers import ESTIMATES, gap_matters, missing_notes
from cpest.networks.direct import NOTICEABLE, Figures
from cpest.networks.findings import Findings, cut_off
from cpest.networks.model import describe
from cpest.plot import theme
from cpest.plot.explanations import findings as findings_figure
from cpest.questions.explanation import Explanation
from cpest.questions.questions import Questions
from cpest.ui.network import charts
from cpest.ui.network.direct import table_warnings
from cpest.ui.network.loaded import Loaded
from cpest.ui.network.question import Asked
from cpest.ui.network.result import Result
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Headline, Notice, Table, Text, small

MOST_STATES = 16
DECIMALS = 8  # EM stops a hair short of 0 and 1.
LONGEST_TITLE = 46
LUCK = "Here wrong ML is nearer the truth. “Right” is about the likelihood, and is no promise about one sample."


@dataclass(eq=False)
class Answers:
    """What there is so far of the answer under the graph, and of the one without a graph."""

    loaded: Loaded
    asked: Asked
    result: Result | None = None
    findings: Findings | None = None
    questions: Questions | None = None
    direct: Explanation | None = None
    refusals: dict[str, str] = field(default_factory=dict)  # For "graph", "findings" and "no graph".

    @property
    def direct_leads(self) -> bool:
        """Whether the graph is only a guess or is contradicted, so that the answer without it comes first."""
        return (self.loaded.own_graph or self.contradicted) and "no graph" not in self.refusals

    @property
    def contradicted(self) -> bool:
        """Whether the matching rows contradict the graph. Rows that were sampled from it can do so only by chance."""
        result = self.result
        return not self.loaded.sampled and result is not None and bool(result.posterior and result.answer.contradicted)

    @property
    def direct_asked(self) -> Asked:
        """The question without a graph. The table itself can take a typed number as it is, and not only its bin."""
        if self.loaded.table is None:
            return self.asked
        return replace(self.asked, evidence=self.asked.evidence | self.asked.numbers)

    @property
    def with_graph(self) -> Figures | None:
        if self.result is None or self.result.posterior is None:
            return None
        return Figures(self.result.posterior.mean, *self.result.posterior.interval(0.95))

    @property
    def without_graph(self) -> Figures | None:
        return None if self.direct is None else Figures(self.direct.estimate, self.direct.lower, self.direct.upper)

    @property
    def ml_in_front(self) -> bool:
        """Whether the three estimates get a tile each: in an example, and wherever the two ML estimates differ much."""
        if self.result is None:
            return False
        if self.loaded.credit or self.loaded.sampled or self.result.posterior is None:
            return True
        return gap_matters(self.result.answer, self.result.posterior)


def summary(answers: Answers) -> Blocks:
    """The leading answer, the other beside it, and what the user must not miss."""
    blocks: Blocks = [Text(_direct_lead(answers) if answers.direct_leads else _graph_lead(answers), "lead")]
    if sentences := [*_comparison(answers), *_ignored(answers)]:
        blocks.append(Text(" ".join(sentences)))
    if answers.result is not None and answers.ml_in_front:
        if answers.direct_leads:
            blocks.append(small("Under this graph, it also matters how its tables are fitted:"))
        blocks.append(_tiles(answers.result))
        if answers.result.wrong_is_nearer:
            blocks.append(small(LUCK))
    if warnings := _warnings(answers):
        blocks.append(Notice("\n".join(warnings), "warning"))
    return blocks


def _direct_lead(answers: Answers) -> str:
    asked, direct = answers.direct_asked, answers.direct
    if direct is None:
        return f"{asked} is being worked out."
    sentence = f"{asked} is {answers.without_graph}. That assumes no graph."
    if not asked.evidence:
        return f"{sentence} Add evidence in its box, or by clicking a variable in the graph."
    if not direct.n:
        return f"{sentence} No row matches all the evidence, so it rests on similar ones."
    return f"{sentence} The query is true in {direct.r:,.0f} of {counted(round(direct.n), 'matching row')}."


def _graph_lead(answers: Answers) -> str:
    asked, result = answers.asked, answers.result
    if result is None:
        return f"{asked} has no answer." if "graph" in answers.refusals else f"{asked} is being worked out."
    sentence = f"{asked} is {answers.with_graph}." if answers.with_graph else f"{asked}."
    rows = counted(len(answers.loaded.data), "row")
    matches, undecided = result.answer.matching_rows, result.answer.undecided_rows
    if not asked.evidence:
        return f"{sentence} With no evidence, it rests on {rows}. Click a variable in the graph to give some."
    sentence += f" The evidence matches {f'{matches:,}' if matches else 'none'} of {rows}"
    if undecided:
        sentence += f", and may match {counted(undecided, 'incomplete row')} besides"
    if not matches:
        sentence += ", so the answer leans on the graph and the prior"
    return f"{sentence}."


def _comparison(answers: Answers) -> list[str]:
    """The answer that does not lead, and whether the two disagree."""
    graph, direct = answers.with_graph, answers.without_graph
    if graph is None or direct is None:
        return []
    if not answers.direct_leads:
        sentences = [f"Without any graph, the rows give {direct}."]
    elif answers.direct_asked != answers.asked:
        bins = describe({name: answers.asked.evidence[name] for name in answers.asked.numbers})
        sentences = [f"If this graph and its bins ({bins}) are right, Bayes gives {graph}."]
    else:
        sentences = [f"If this graph is right, Bayes gives {graph}."]
    if graph.excludes(direct) or direct.excludes(graph):
        sentences.append("The two disagree, so the graph's answer owes much to its assumptions.")
    return sentences


def _ignored(answers: Answers) -> list[str]:
    asked = answers.asked
    names = cut_off(answers.loaded.net, asked.query, asked.evidence)
    if not names:
        return []
    others = " once the other findings are known" if len(names) < len(asked.evidence) else ""
    return [f"The graph keeps {listed(names)} from mattering at all{others}."]


def _tiles(result: Result) -> Headline:
    answer = result.answer
    values = {
        "wrong_ml": "undefined" if answer.wrong_ml is None else number(round(answer.wrong_ml, DECIMALS)),
        "right_ml": number(round(answer.right_ml, DECIMALS)),
    }
    for key, value in {"bayes": result.bayes, "Truth": result.truth}.items():
        if value is not None:
            values[key] = number(value)
    return Headline(values)


def _warnings(answers: Answers) -> list[str]:
    """What bears on the figures in front. Notes on the ML estimates stay with them."""
    causes = {"graph": "under the graph", "no graph": "without a graph", "findings": "for each finding"}
    warnings = [f"There is no answer {causes[part]}. {reason}" for part, reason in answers.refusals.items()]
    if answers.questions is not None and answers.direct is not None:
        on_table = [note for note in table_warnings(answers.questions) if note not in answers.loaded.problems]
        warnings += [*on_table, *answers.direct.notes]
    if (result := answers.result) is not None:
        if answers.ml_in_front:
            warnings += [note for note in result.notes if note not in missing_notes(result.answer.missing)]
        else:
            warnings += [*of_kind(result.notes, "non-answers"), *of_kind(result.notes, "contradicted")]
            warnings += result.posterior.notes if result.posterior else []
    return warnings


def reminder(answers: Answers) -> Blocks:
    """The answer in a line, for a graph so large that the summary is out of sight while it is clicked."""
    figures = answers.without_graph if answers.direct_leads else answers.with_graph
    return [small("The answer has no interval yet." if figures is None else f"The answer is {figures}.")]


def picture(answers: Answers, t: float) -> Blocks:
    """The posteriors with the marks of the estimates, and a sentence on the gap between wrong and right ML."""
    result, asked = answers.result, str(answers.asked)
    if result is None or result.posterior is None:
        return []
    title = f"p = {theme.text(asked)}" if len(asked) <= LONGEST_TITLE else "p = P(query | evidence)"
    answer = result.answer
    marks = {"wrong_ml": answer.wrong_ml, "right_ml": answer.right_ml, "bayes": result.bayes}
    if answers.direct is None:
        figure = charts.posterior(result.posterior, marks, result.truth, t, title)
    else:
        figure = charts.two_posteriors(result.posterior, answers.direct, marks, title)
    gap = "Wrong and right ML are too close together for the choice between them to matter."
    if answers.ml_in_front:
        gap = answer.gap_sentence(result.posterior)
    return [Chart(figure, "The posterior of the answer, with its interval and the three estimates"), small(gap)]


def findings(answers: Answers) -> Blocks:
    """Which finding matters most to the leading answer, and what to find out next."""
    why = answers.direct if answers.direct_leads else answers.findings
    if why is None:
        return []
    unknown = why.unknown[why.unknown["column"].isin(answers.loaded.net.states)]
    if why.without.empty and unknown.empty:
        return []
    sentences = []
    if len(why.without):
        chief = why.without.loc[(why.without["estimate"] - why.estimate).abs().idxmax()]
        if abs(chief["estimate"] - why.estimate) > NOTICEABLE * min(why.estimate, 1 - why.estimate):
            sentences.append(
                f"The finding that matters most is {chief['finding']}: without it, the answer would be "
                f"{number(chief['estimate'], 2)}."
            )
    if len(unknown):
        sentences.append(f"Of what is unknown, {unknown['column'].iloc[0]} would tell most.")
    figure = findings_figure(why.estimate, why.without, unknown)
    return [Heading("Which finding matters"), Text(" ".join(sentences)), Chart(figure, "What each finding adds")]


def details(answers: Answers, t: float) -> Blocks:
    """The estimates for the likeliest states of the query's variables, and what they assume."""
    result = answers.result
    if result is None:
        return []
    table = result.states()
    shown = table.nlargest(MOST_STATES, "bayes" if "bayes" in table else "right_ml").sort_index().round(DECIMALS)
    shown["wrong_ml"] = shown["wrong_ml"].astype(object).fillna("undefined")
    shown["unique"] = np.where(shown["unique"], "yes", "no")
    titles = ESTIMATES | {"query": "Query", "truth": "Truth", "unique": "Right ML is unique"}
    notes = [note for note in result.notes if note not in _warnings(answers)]
    if len(shown) < len(table):
        notes.append(f"The {MOST_STATES} likeliest of {len(table):,} states; the download has them all.")
    if result.posterior is not None:
        notes.append(f"Bayes has a significance of {result.posterior.significance(t):.2f}, for t = {number(t)}.")
    if not answers.loaded.sampled:
        notes.append("These take the graph as given, and an arrow is not a cause.")
    return [Table(shown.rename(columns=titles)), small("\n".join(notes))]


def export(answers: Answers, t: float) -> pd.DataFrame:
    """The estimates under the graph. The interval, and the answer without a graph, are of the asked state."""
    result, query, evidence = answers.result, describe(answers.asked.query), describe(answers.asked.evidence)
    figures: dict[str, object] = {}
    if result is not None and result.posterior is not None:
        lower, upper = result.posterior.interval(0.95)
        figures = {"lower": lower, "upper": upper, "significance": result.posterior.significance(t), "t": t}
    if answers.without_graph is not None:
        figures.update(zip(("no_graph", "no_graph_lower", "no_graph_upper"), answers.without_graph, strict=True))
        if answers.direct_asked != answers.asked:
            figures["no_graph_evidence"] = describe(answers.direct_asked.evidence)
    if result is None:
        note = answers.refusals.get("graph", "The answer under the graph was still being computed.")
        return pd.DataFrame([{"query": query, "evidence": evidence, **figures, "note": note}])
    table = result.states().assign(evidence=evidence, matching_rows=result.answer.matching_rows)
    table["asked"] = table["query"] == query
    for column, value in figures.items():
        table.loc[table["asked"], column] = value
    table["note"] = "The interval is computed for the asked state only."
    table.loc[table["asked"], "note"] = " ".join(result.notes)
    return table
