import pandas as pd
import pytest
from playwright.sync_api import expect

from core.samples.catalogue import SAMPLES

pytestmark = pytest.mark.browser


@pytest.mark.slow
@pytest.mark.download
def test_clusters_by_meaning_are_shown_first_and_become_classes(user, tmp_path):
    tickets = pd.read_csv(SAMPLES["ticket-topics"].fetch().files[0])["text"].head(200)
    stranger = "![x](y) Napoleon lost the battle of Waterloo in 1815"
    pd.DataFrame({"text": [*tickets, stranger]}).to_excel(tmp_path / "in.xlsx", index=False)
    user.open("topics")
    user.upload(tmp_path / "in.xlsx")
    user.click("Train")
    user.finish()
    model = user.page.get_by_role("combobox", name="Model")
    expect(model).to_have_value("Clusters by meaning (best)")
    user.see("with no topic")
    shares = pd.read_csv(user.download("Documents' shares (CSV)"))
    assert shares["topic"].iloc[-1] == "no topic"
    user.type("Name of topic 1", "<b>Mine</b>")
    user.see("one of these: “<b>Mine</b>”")
    user.click("Make classes")
    user.page.wait_for_url("**/classify?run=*")
