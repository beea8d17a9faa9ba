import pytest
from sklearn.model_selection import StratifiedKFold

from spsvm_core import InputError, RSVCPlus, RSVCPlusCV
from tests.support.samples import near_copies


@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_a_subjects_rows_stay_in_one_fold():
    frame = near_copies(0, 24, 40)
    X, y, subjects = frame.drop(columns=["subject", "label"]).to_numpy(), frame.label, frame.subject
    search = RSVCPlusCV(RSVCPlus(), Cs=[1], lams=[0], cv=4)
    assert search.fit(X, y, subjects=subjects).cv_errors_.min() > 0.25
    with pytest.raises(InputError, match="both sides"):
        search.set_params(cv=StratifiedKFold(4, shuffle=True, random_state=0)).fit(X, y, subjects=subjects)
