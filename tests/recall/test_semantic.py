import sqlite3

import pytest
from huggingface_hub import hf_hub_download

from agentgit.index import vectors
from agentgit.recall.search import search
from agentgit.recall.semantic import encoder, fusion, models
from agentgit.recall.semantic.encoder import Encoder, load_encoder

NOTES = [
    {"summary": "Customers were billed twice when the request was repeated"},
    {"summary": "The sidebar flickers on narrow screens"},
    {"summary": "Upgrade the compiler before the spring release"},
]


@pytest.fixture(scope="module")
def folders():
    def fetch(name):
        return [hf_hub_download(name, file) for file in models.FILES][0].rpartition("/")[0]  # noqa: RUF015

    try:
        return fetch(models.EMBEDDER.default), fetch(models.RERANKER.default)
    except OSError as error:
        pytest.skip(f"the models cannot be downloaded: {error}")


@pytest.fixture
def equipped(desk, folders):
    desk.git("config", "agent.embeddingModel", folders[0])
    desk.git("config", "agent.rerankModel", folders[1])
    return desk


def held(desk):
    with sqlite3.connect(desk.clone.path / ".git/agentgit/vectors.sqlite") as db:
        return dict(db.execute("SELECT id, vector FROM vectors"))


def test_the_graph_computes_what_an_exported_model_does(desk, folders):
    # The figures are from Xenova/all-MiniLM-L6-v2's ONNX file.
    long, short = load_encoder(folders[0], desk.index().workspace.cache).embed(
        ["The gateway sheds load at noon, and retries help", "short"]
    )
    assert long[:3] == pytest.approx([-0.004689, 0.062553, 0.109629], abs=1e-4)
    assert short[:3] == pytest.approx([0.016769, 0.106482, 0.019996], abs=1e-4)


def test_a_cached_graph_spares_a_search_the_import_of_onnx(equipped):
    equipped.plant(*NOTES)

    def imports_onnx():
        command = ("git", "agent", "search", "double charge")
        done = equipped.clone.run(*command, env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert b"billed twice" in done.stdout
        return b" onnx.helper" in done.stderr

    assert [imports_onnx(), imports_onnx()] == [True, False]


def test_meaning_finds_what_words_miss(equipped):
    billed, *_ = equipped.plant(*NOTES)
    query = "duplicate payment charges"
    assert equipped.ids("search", query, "--mode", "lexical") == []
    row = equipped.json("search", query)
    assert (row["id"], row["method"]) == (billed, "bm25+embedding")
    assert equipped.ids("search", query, "--kind", "risk") == []
    first, second = equipped.rows(
        "search", f"why were there {query} screens", "--rerank", "--explain"
    )
    assert first["method"] == "bm25+embedding+rerank"
    assert [row["id"] for row in (first, second) if row["explain"]["rerank_rank"] == 1] == [billed]


def test_each_record_is_embedded_once_even_across_a_rebuild(equipped, monkeypatch):
    embedded, embed = [], Encoder.embed
    monkeypatch.setattr(Encoder, "embed", lambda self, t: embedded.extend(t) or embed(self, t))
    monkeypatch.setattr(fusion, "_MAX_EMBEDDED_UNASKED", 2)
    equipped.plant(*NOTES)
    index = equipped.index()
    assert "not embedded yet" in search(index, "query").note
    index.rebuild()
    assert search(index, "query", mode="hybrid").note == ""
    assert sorted(t.strip() for t in embedded if t != "query") == sorted(
        n["summary"] for n in NOTES
    )


def test_a_forgotten_record_s_vector_is_erased(equipped):
    billed, *rest = equipped.plant(*NOTES)
    equipped("search", "anything")
    vector = held(equipped)[billed]
    equipped.plant({"kind": "tombstone", "summary": "Forgot", "links": {"forgets": [billed]}})
    vectors.prune(equipped.index())
    assert set(held(equipped)) == set(rest)
    assert vector not in (equipped.clone.path / ".git/agentgit/vectors.sqlite").read_bytes()


def test_damaged_vectors_are_made_again_and_read_only_writes_none(equipped):
    billed, *_ = equipped.plant(*NOTES)
    file = equipped.clone.path / ".git/agentgit/vectors.sqlite"
    assert equipped.ids("search", "double charge", env={"AGENTGIT_READ_ONLY": "1"}) == [billed]
    assert not file.exists()
    file.write_bytes(b"not a database" * 100)
    assert equipped.ids("search", "double charge") == [billed]


def test_without_the_extra_or_the_model_words_still_work(desk, monkeypatch, tmp_path):
    _, sidebar, _ = desk.plant(*NOTES)
    for name in models.FILES:
        (tmp_path / name).write_text("{}")
    desk.git("config", "agent.embeddingModel", tmp_path)
    assert desk.json("search", "sidebar", "--mode", "hybrid")["method"] == "bm25"
    assert "cannot be loaded" in desk.stderr
    monkeypatch.setattr(models, "_PACKAGES", ("a_package_that_is_missing",))
    assert desk.ids("search", "sidebar", "--mode", "hybrid", "--rerank") == [sidebar]
    assert "install agentgit[semantic]" in desk.stderr


def test_fusion_prefers_what_both_rankers_like():
    views = {"bm25": {"a": 9.0, "both": 8.0}, "embedding": {"b": 0.9, "both": 0.8}}
    assert next(iter(fusion.fuse(views))) == "both"


def test_a_model_is_pooled_as_its_folder_says(equipped, folders, tmp_path):
    equipped.plant(*NOTES)
    model = tmp_path / "model"
    (model / "1_Pooling").mkdir(parents=True)
    for name in models.FILES:
        (model / name).symlink_to(f"{folders[0]}/{name}")
    equipped.git("config", "agent.embeddingModel", model)
    equipped("search", "double charge")
    by_mean = held(equipped)
    pooling = model / models.POOLING_FILE
    pooling.write_text('{"pooling_mode_cls_token": true, "pooling_mode_mean_tokens": false}')
    encoder._loaded.clear()
    equipped("search", "double charge")
    by_first_token = held(equipped)
    assert by_mean.keys() == by_first_token.keys()
    assert all(by_mean[key] != by_first_token[key] for key in by_mean)
    loaded = encoder._loaded.pop(str(model))
    ((_, states),) = loaded._states(["short"])
    assert loaded.embed(["short"])[0] == pytest.approx(states[0] / sum(states[0] ** 2) ** 0.5, 1e-4)
    pooling.write_text('{"pooling_mode": "median"}')
    equipped("search", "billed", "--mode", "hybrid")
    assert "names no pooling" in equipped.stderr
