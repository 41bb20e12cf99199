import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, hstack
from sklearn.feature_extraction.text import TfidfVectorizer

from models.data.problem import Recipe
from models.errors import InvalidInput
from models.features.encoder import fit_encoder
from models.features.terms import Corpus, Splitter, word_pattern
from tests.models.features.frames import frame_of, texts_frame, wide_table
from tests.models.features.test_encoder import encoded, names

WORDS = Splitter(word_pattern(), "NFKC", 1, fragments=False)
TEXTS = ["Win a PRIZE, win now win", "see you at 5", None, "see you at 5", "a prize for you", "?!", "Café"]
LATER = ["win win unknown you at", "nothing known", "CAFÉ"]


def fitted_oracle(texts, ngrams):
    oracle = TfidfVectorizer(token_pattern=r"\w+", ngram_range=(1, ngrams), sublinear_tf=True).fit(texts)
    weight = 1 - 0.5 / (1 + len(texts) / 30_000)
    oracle.idf_ = oracle.idf_ * [weight ** term.count(" ") for term in oracle.get_feature_names_out()]
    return oracle


@pytest.mark.parametrize("ngrams", [1, 2, 3])
def test_text_is_scikit_learns_tf_idf(ngrams):
    encoder, X = encoded(texts_frame(TEXTS), sparse=True, text={"ngrams": ngrams})
    filled = [text or "" for text in TEXTS]
    oracle = fitted_oracle(filled, ngrams)
    np.testing.assert_allclose(X.toarray(), oracle.transform(filled).toarray())
    later = encoder.encode(texts_frame(LATER))[0]
    np.testing.assert_allclose(later.toarray(), oracle.transform(LATER).toarray())
    assert names(encoder) == [f"t:{term}" for term in oracle.get_feature_names_out()]


def test_characters_are_a_second_tf_idf_beside_the_words():
    texts = ["winning prizes", "see you", "prize winner wins"]
    encoder, X = encoded(texts_frame(texts), sparse=True, text={"characters": True})
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 4), sublinear_tf=True)
    expected = hstack([fitted_oracle(texts, 2).transform(texts), characters.fit_transform(texts)])
    np.testing.assert_allclose(X.toarray(), expected.toarray())
    assert "t:[ win]" in names(encoder)
    assert encoder.encode(texts_frame(["winnings"]))[1] == {}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("मैला मिला", ["मैला", "मिला"]),
        ("கடை, كَتَبَ!", ["கடை", "كَتَبَ"]),
        ("می\u200cروم", ["می\u200cروم"]),
        (unicodedata.normalize("NFD", "Café") + " \uff21\uff22\uff11", ["café", "ab1"]),
        ("好ok天 £5", ["好", "ok", "天", "£", "5"]),
        ("ร้านดี", ["ร้", "า", "น", "ดี"]),
        ("great👍", ["great", "👍"]),
    ],
)
def test_words_in_any_script(text, words):
    assert WORDS.words(text) == words


def test_ascii_text_splits_as_any_other_does():
    for codes in np.random.default_rng(0).integers(0, 128, (300, 40)):
        text = "".join(map(chr, codes))
        assert [*WORDS.words(text), "é"] == WORDS.words(f"{text} É")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text(list("aB1_ .$\t\x1c\x00\xa0é\ud800"), max_size=8), max_size=6))
def test_a_corpus_holds_each_texts_terms_in_order(texts):
    corpus = Corpus.of(texts, WORDS, 100)
    terms = corpus.terms.to_pylist()
    found = [[terms[token] for token in corpus.tokens[start:stop]] for start, stop in pairwise(corpus.starts)]
    assert found == [re.findall(r"\w+|\$", text.casefold()) for text in texts]
    assert len(set(terms)) == len(terms)


def test_a_long_corpus_numbers_its_terms_once():
    texts = [f"w{row % 11_000} and w{row % 7}" for row in range(20_000)]
    corpus = Corpus.of(texts, WORDS, 60_000)
    terms = np.array(corpus.terms.to_pylist())
    assert [" ".join(terms[corpus.tokens[start:stop]]) for start, stop in pairwise(corpus.starts)] == texts
    assert len(terms) == 11_001


def test_folds_share_the_splitting_but_not_the_terms(monkeypatch):
    frame, calls, split = texts_frame(["a b", "b c", "c d"]), [], Corpus.of
    monkeypatch.setattr(Corpus, "of", lambda *given: calls.append(given) or split(*given))
    first, second = (encoded(frame.take(np.array(rows)), text={"ngrams": 1})[0] for rows in ([0, 1], [1, 2]))
    assert first.encode(frame.take(np.array([2])))[0].tolist() == [[0, 0, 1]]
    assert (names(first), names(second), len(calls)) == (["t:a", "t:b", "t:c"], ["t:b", "t:c", "t:d"], 1)


def test_text_without_spaces_gives_characters_and_their_pairs():
    assert names(encoded(texts_frame(["很好 ok"]))[0]) == ["t:ok", "t:好", "t:好 ok", "t:很", "t:很好"]


@pytest.mark.parametrize("sparse", [False, True])
def test_texts_without_terms_are_harmless(sparse):
    assert encoded(texts_frame(["!", "?"]), sparse=sparse)[1].tolist() == [[0], [0]]


@pytest.mark.parametrize("copies", [1, 300])
def test_max_terms_keeps_the_commonest_at_any_row_count(copies):
    frame = texts_frame(["a b c", "a b d", "a e c", "a b"] * copies)
    encoder, _ = encoded(frame, sparse=True, text={"ngrams": 1, "max_terms": 3})
    assert names(encoder) == ["t:a", "t:b", "t:c"]
    for cap in (1, 5):
        assert len(names(encoded(frame, sparse=True, text={"characters": True, "max_terms": cap})[0])) == cap


def test_many_classes_get_fewer_terms():
    frame = texts_frame([" ".join(f"w{row % 1500}x{word}" for word in range(3)) for row in range(4000)])
    encoder, _ = fit_encoder(
        frame, np.arange(4000, dtype=np.int32), Recipe("logistic"), "none", "one-hot", True
    )
    assert encoder.width * 4000 == 8_000_000


@pytest.mark.parametrize("target", [np.arange(200, dtype=np.int32) % 2, np.arange(200) % 2 * 7.5])
def test_dense_rows_get_the_terms_that_tell_most_and_not_the_commonest(target):
    texts = [f"the of {('good', 'bad')[row % 2] if row < 40 else ''} n{row % 5}" for row in range(200)]
    recipe = Recipe("lda", text={"ngrams": 1, "max_terms": 2})
    encoder, X = fit_encoder(texts_frame(texts), target, recipe, "none", "one-hot", False)
    assert names(encoder) == ["t:bad", "t:good"] and X[:2].tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize("encoding", ["one-hot", "reference"])
@pytest.mark.parametrize(
    "options", [{}, {"scale": "none"}, {"polynomial": 2}, {"text": {"characters": True}}]
)
def test_sparse_rows_are_the_dense_ones_in_canonical_form(encoding, options):
    encoder, _ = encoded(wide_table(0), encoding=encoding, sparse=True, **options)
    for frame in (wide_table(1, 30), wide_table(2, 1), wide_table(1).take(slice(0))):
        (X, unknowns), (dense, expected) = encoder.encode(frame), replace(encoder, sparse=False).encode(frame)
        np.testing.assert_array_equal(X.toarray(), dense)
        assert type(X) is csr_array and X.indices.dtype == X.indptr.dtype == np.int32
        assert X.has_canonical_format and X.data.all() and unknowns == expected


@pytest.mark.parametrize("rows", [600, 6000])
def test_dense_rows_get_as_many_terms_at_any_row_count(rows):
    assert encoded(texts_frame([f"a{row} b{row}" for row in range(rows)]))[1].shape == (rows, 1000)


def test_products_of_a_higher_degree_skip_the_terms():
    frame = frame_of({"x": [2, 3], "t": ["a", "b"]}, t="text")
    encoder, X = encoded(frame, "none", sparse=True, polynomial=3)
    assert X.toarray().tolist() == [[2, 1, 0, 4, 8], [3, 0, 1, 9, 27]]
    assert encoder.is_term.tolist() == [False, True, True, False, False]


def test_rows_are_sparse_only_where_that_pays_and_is_allowed():
    assert isinstance(encoded({"x": [1, 2], "c": ["a", "b"]}, sparse=True)[1], np.ndarray)
    assert isinstance(encoded(wide_table(0), sparse=True, pca=2)[1], np.ndarray)
    assert isinstance(encoded({"c": [f"c{row // 2}" for row in range(202)]}, sparse=True)[1], csr_array)


def test_the_limit_on_cells_counts_those_that_are_stored():
    frame = texts_frame([f"a{row} b{row}" for row in range(500)])
    assert encoded(frame, sparse=True, max_encoded_cells=1500)[1].shape == (500, 1500)
    with pytest.raises(InvalidInput, match="1,500 stored cells exceed the limit of 1,499"):
        encoded(frame, sparse=True, max_encoded_cells=1499)
    with pytest.raises(InvalidInput, match="takes sparse rows"):
        encoded(frame, max_encoded_cells=1500)
    with pytest.raises(InvalidInput, match="splits into more than 300 terms"):
        encoded(texts_frame(["word " * 200]), sparse=True, max_encoded_cells=100)
