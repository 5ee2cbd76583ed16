import json

import pytest

import app as dashboard
from tsf_core.models.fits import saved_models
from tsf_core.omics.screen import ScreenStudy
from tsf_core.store.workspace import Workspace
from tsf_core.validation.base_rates import set_base_rates
from tsf_core.validation.benchmark import Benchmark

PAIR = {"target": "SIMGENE3", "indication": "Simulated disease 2"}
VIEWS = [
    *((name, {}) for pages in dashboard.PAGES.values() for name, _, _ in pages),
    *(
        ("lookup", {**PAIR, "tab": tab})
        for tab in ["Evidence", "Also tried", "Expression", "What if"]
    ),
    ("lookup", {**PAIR, "model": "BTF", "tab": "What if"}),
    ("rank", {"target": "SIMGENE3"}),
    ("rank", {"indication": "Simulated disease 2", "status": "untried"}),
    *(
        ("evidence", {"tab": tab, **PAIR})
        for tab in ["Coverage", "Heatmap", "One target or indication"]
    ),
    ("map", {"of": "Targets", "colour": "Launch rate", "target": "SIMGENE3"}),
    *(
        ("benchmark", {"tab": tab})
        for tab in [
            "Reliability",
            "Cross-validation",
            "By group",
            "ROC and PR curves",
            "Factors",
            "Worth of a source",
        ]
    ),
    ("model", {"tab": "Saved models"}),
    *(("data", {"tab": tab}) for tab in ["Files and licences", "Did not map", "Base rates"]),
]


def texts(app):
    kinds = ("markdown", "caption", "info", "warning", "success", "error", "title")
    return "\n".join(element.value for kind in kinds for element in getattr(app, kind)).replace(
        "\\", ""
    )


@pytest.mark.parametrize("dataset", ["small", "bare"])
@pytest.mark.parametrize(("page", "state"), VIEWS, ids=str)
def test_every_view_opens_and_is_marked_as_simulated(visit, request, dataset, page, state):
    app = visit(page, request.getfixturevalue(dataset), **state)
    assert "Simulated data" in texts(app)
    assert "unexpected error" not in texts(app)
    assert dataset == "bare" or not app.error


def test_the_start_page_draws_the_base_rates_in_force(visit, variant, small_tables):
    settled = small_tables.outcomes.query("status != 'active'")
    dataset = variant(outcomes=settled, snapshot=small_tables.snapshot.head(0))
    set_base_rates(dataset, "non-cancer", (0.1, 0.2, 0.5))
    app = visit("lookup", dataset)
    [chart] = app.get("plotly_chart")
    assert json.loads(chart.proto.spec)["data"][0]["text"] == ["10%", "20%", "50%"]
    assert "set by your team" in texts(app)


def test_names_stay_text(visit, small_tables, variant):
    name = "![x](y) <b>=1+1</b>"
    indications = small_tables.indications.replace({"Simulated disease 2": name})
    app = visit("lookup", variant(indications=indications), **PAIR)
    assert app.title[0].value == r"SIMGENE3 in \!\[x\]\(y\) \<b\>\=1\+1\<\/b\>"


def test_a_model_is_fitted_diagnosed_and_deleted(visit, settle, variant):
    dataset = variant()
    app = visit("model", dataset, factors="3", samples="10")
    next(button for button in app.button if button.label == "Fit").click().run()
    assert "R-hat" in settle(app).metric[0].label

    app = visit("model", dataset, tab="Saved models")
    assert "factors 3" in texts(app)
    next(button for button in app.button if button.label.startswith("Delete")).click().run()
    assert saved_models(dataset).empty


def test_the_benchmark_draws_the_folds_that_are_done(visit, variant):
    dataset = variant()
    for task in Benchmark(dataset, schemes=["random"]).tasks()[:2]:
        task.saved.get(task.compute)
    for tab in ["Cross-validation", "By group", "ROC and PR curves"]:
        app = visit("benchmark", dataset, tab=tab)
        assert len(app.get("plotly_chart")) == 1
        assert "partial" in texts(app)


@pytest.mark.parametrize(
    ("page", "state"),
    [
        ("model", {"factors": "5"}),
        ("model", {"tab": "Saved models"}),
        ("benchmark", {"tab": "Factors"}),
        ("data", {"tab": "Import"}),
    ],
)
def test_view_only_viewers_can_start_and_change_nothing(visit, small, monkeypatch, page, state):
    monkeypatch.setenv("TSF_ACCESS", "view")
    app = visit(page, small, **state)
    assert [button.label for button in app.button] == []
    assert not app.get("file_uploader")


def test_a_view_only_viewer_starts_no_feature_screen(visit, variant, monkeypatch):
    monkeypatch.setenv("TSF_ACCESS", "view")
    monkeypatch.setattr(ScreenStudy, "compute", None)
    assert "Ask its owner" in texts(visit("expression", variant(), tab="Feature screen"))


def test_a_view_only_viewer_cannot_change_the_default_dataset(
    visit, settle, variant, workspace, monkeypatch
):
    app = visit("data", variant("ours"))
    workspace.choose("ours")
    monkeypatch.setenv("TSF_ACCESS", "view")
    monkeypatch.setenv("TSF_MIRROR", "unused")
    monkeypatch.setattr(Workspace, "build", lambda self, name, progress: variant(name))
    app.query_params["dataset"] = "public"
    settle(app.run())
    assert workspace.names() == ["ours", "public"]
    assert workspace.default_name() == "ours"


def test_a_link_to_an_unknown_dataset_says_so_and_offers_a_way_on(visit, small):
    app = visit("lookup", small)
    app.query_params["dataset"] = "gone"
    assert "no dataset named" in app.run().error[0].value
    assert "Open small" in [button.label for button in app.button]
