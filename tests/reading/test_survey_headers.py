import pytest

from .samples import lines

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("RespondentID,Smoke?,Drink?/,Response,Response", ["Smoke?", "Drink?"]),
        ("RespondentID,Pets,/,Cat,Dog", ["Pets: Cat", "Pets: Dog"]),
        ("RespondentID,Rank,/,1,2", ["Rank: 1", "Rank: 2"]),
        ("RespondentID,Job,/,Response,Other (please specify)", ["Job", "Job: Other (please specify)"]),
        ("RespondentID,Why?,How?/,Response,Open-Ended Response", ["Why?", "How?"]),
    ],
)
def test_surveymonkey_options_join_their_question(read, header, names):
    with pytest.warns(UserWarning, match="Line 2 holds a survey's options"):
        table = read(lines(f"{header}/1,Yes,No/2,No,No/3,Yes,Yes"))
    assert list(table) == ["RespondentID", *names]
    assert table["RespondentID"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "header",
    [
        'Q1,Q2/Age,Why/{"ImportId":"QID1"},{"ImportId":"QID2"}',
        'Q1,Q2/Age,Why/"{""ImportId"":""QID1"",""timeZone"":""UTC""}","{""ImportId"":""QID2""}"',
        "Q1,Q2/Age,Why/{'ImportId': 'QID1'},{'ImportId': 'QID2'}",
        "age,why/How old are you?,Why did you come?",
        "Q1,Q2/Your age in years,Reason for your visit",
    ],
)
def test_question_texts_and_import_ids_are_no_respondents(read, header):
    answers = "".join(f"/{age},{'ab'[age % 2]}" for age in range(100))
    with pytest.warns(UserWarning, match="Qualtrics|holds units, questions"):
        table = read(lines(header + answers))
    assert list(table) == header.split("/")[0].split(",")
    assert table.iloc[:, 0].tolist() == list(range(100))


@pytest.mark.parametrize(
    "text",
    [
        "id,type,by/1,Response,Al/2,Request,Bo/3,Request,Cy",
        "question,reply/Why?,Who knows?/How?,So/When?,Now",
        "a,b,c/n,y,/,y,y/n,y,n",
        "id,a,b/,x,y/1,p,q/2,r,s",
    ],
)
def test_a_first_respondent_is_kept(read, text):
    assert len(read(lines(text))) == 3


def test_a_qualtrics_export_without_import_ids(read):
    header = "StartDate,Progress,Q1/Start Date,Progress,Why"
    with pytest.warns(UserWarning, match="holds units, questions"):
        assert len(read(lines(header + "/2024-01-31,100,Work/2024-02-01,50,Play"))) == 2


def test_a_named_header_row_keeps_every_row_below_it(read):
    assert len(read(lines("id,Smoke?/,Response/1,Yes/2,No"), header_row=1)) == 3


@pytest.mark.parametrize(
    "descriptions",
    [
        "Number of the client,Age in years,,Card that is held",
        "Client,Age,,",
        "Number of the client,n/a,Sex of the holder,Card that is held",
        ",years,,",
        ",-,,",
    ],
)
def test_a_row_of_descriptions_may_have_gaps(read, descriptions):
    rows = [f"{700 + n},{20 + n},{'FM'[n % 2]},Blue" for n in range(30)]
    with pytest.warns(UserWarning, match="Line 2 holds units, questions or descriptions"):
        table = read("\n".join(["client,age,sex,card", descriptions, *rows]))
    assert table["age"].tolist() == list(range(20, 50))


@pytest.mark.parametrize(
    "first", ["Ann Lee,refused,refused", "Ann Lee,unknown,-", "Ann Lee,ask her,", "Ann Lee,,"]
)
def test_a_first_row_without_numbers_is_a_record(read, first, recwarn):
    rows = [f"Bo {n}x,{20 + n},{n}" for n in range(30)]
    assert len(read("\n".join(["name,age,visits", first, *rows]))) == 31
