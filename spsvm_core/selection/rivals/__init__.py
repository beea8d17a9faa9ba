"""The methods that ν-SP-SVM is compared with. The linear ones that select are finished as it is."""

from spsvm_core.selection.rivals.forest import RANDOM_FOREST
from spsvm_core.selection.rivals.regression import ELASTIC_NET, LASSO, SVR, SVR_RFE
from spsvm_core.selection.rivals.scikit import F_TEST, SVM_RFE
from spsvm_core.selection.rivals.smooth_lasso import L1_LOGISTIC, LASSO_COX
from spsvm_core.selection.rivals.svms import DR_SVM, L1_SVM, L2_SVM

RIVALS = (
    L2_SVM,
    L1_SVM,
    DR_SVM,
    SVM_RFE,
    L1_LOGISTIC,
    F_TEST,
    RANDOM_FOREST,
    LASSO,
    ELASTIC_NET,
    SVR_RFE,
    SVR,
    LASSO_COX,
)
