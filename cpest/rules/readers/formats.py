"""Other tools' exports. A new format is a module here, and one entry in one of these lists."""

from cpest.rules.readers import (
    arules,
    c50,
    knowledge_graphs,
    mlxtend,
    orange,
    pysubgroup,
    rulekit,
    scikit_learn,
    spmf,
    uncounted,
    weka,
)

PRINTED = [
    weka.JRIP,
    weka.PART,
    weka.J48,
    weka.APRIORI,
    c50.RULES,
    c50.TREE,
    scikit_learn.TREE,
    arules.INSPECT,
    spmf.RULES,
    knowledge_graphs.AMIE,
    knowledge_graphs.ANYBURL,
    rulekit.RULES,
    orange.REPORT,
    orange.RULES,
    uncounted.WITTGENSTEIN,
    uncounted.TYPED,  # Last, since nearly every format has an arrow in it.
]
TABLES = [arules.TABLE, mlxtend.TABLE, pysubgroup.TABLE, knowledge_graphs.AMIE_TABLE, uncounted.IMODELS]
