import pytest
from selenium.webdriver import Keys

from curator.project import Project
from tests.support.answers import Page, chosen
from tests.support.books import TEXTS, curator, material, write_story
from tests.support.browser import DESKTOP, PHONE, Friend, start_chromium

MARKUP = "</script><img src=x onerror=alert(1)> & \"Ünï\" 'שלום'"


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("profile")) as driver:
        yield driver


@pytest.fixture
def friend(chromium, tmp_path):
    friend = Friend(chromium, tmp_path / "downloads")
    friend.requests()
    yield friend
    assert friend.complaints() == []
    assert friend.requests() <= {"file", "data"}


@pytest.fixture
def page(project):
    project.pick(1, "a.png")
    return Page(project)


@pytest.mark.parametrize("size", [PHONE, DESKTOP])
def test_a_friend_votes_comes_back_and_sends_a_file(friend, project, page, size):
    tags = page.tags
    friend.resize(size)
    friend.open(page.path, MARKUP).tap(tags["1/a.png"], tags["1/b.png"])
    friend.one("#comment").send_keys(MARKUP)
    assert (list(friend.badges()), friend.overflows()) == ([tags["1/b.png"]], False)
    friend.press("Next", "Top three")
    friend.tap(tags["2/b.png"], tags["2/c.png"], tags["2/a.png"], tags["2/b.png"])
    order = friend.order()
    friend.open(page.path)
    assert (friend.order(), friend.badges()) == (order, {tags["2/c.png"]: "1st", tags["2/a.png"]: "2nd"})
    friend.press("Next", "Skip")
    friend.one(f'[data-tag="{tags["4/c.png"]}"] .enlarge').click()
    assert friend.one("dialog img").size["width"] == size[0]
    friend.one("#choose").click()
    friend.press("✕", "Finish")
    assert (friend.one("#thanked").text, friend.overflows()) == (MARKUP, False)
    assert curator("import", project.path, "--votes", friend.save()).code == 0
    assert chosen(project) == [(1, MARKUP, "1/b.png"), (2, MARKUP, "2/c.png"), (4, MARKUP, "4/c.png")]
    assert project.friends()[0]["comment"] == MARKUP
    assert {row["filename"]: row["borda"] for row in project.rank(2)} == {
        "2/c.png": 3,
        "2/a.png": 2,
        "2/b.png": 0,
    }


def test_the_keyboard_is_enough_and_a_later_answer_replaces_the_earlier(friend, project, page):
    names = {tag: name for name, tag in page.tags.items()}
    friend.open(page.path).keys(Keys.TAB, "Ann", Keys.ENTER, "2")
    first = names[friend.order()[1]]
    friend.keys(Keys.RIGHT, "z", Keys.LEFT, Keys.ENTER, Keys.ESCAPE)
    second = names[friend.order()[2]]
    friend.keys(Keys.RIGHT, Keys.TAB * 3, Keys.SPACE)
    third = names[friend.order()[0]]
    friend.keys(Keys.RIGHT, Keys.RIGHT, Keys.TAB * 2, Keys.ENTER)
    earlier = friend.answer()
    project.import_answer(earlier)
    assert [row[2] for row in chosen(project)] == [first, second, third]
    friend.all("#choices button")[0].send_keys(Keys.ENTER)
    friend.keys("2")
    friend.press("Review and send")
    for text in (friend.answer(), earlier):
        project.import_answer(text)
        assert [row[2] for row in chosen(project)] == [second, third]


def test_each_reader_has_an_order_of_their_own_and_none_of_the_last_ones_choices(friend, make):
    page = Page(make([f"1/{letter}.png" for letter in "abcdefghijkl"]), candidates=12)
    order = friend.open(page.path, "Ann").order()
    friend.tap(order[0])
    friend.press("Finish", "Let someone else vote")
    friend.driver.switch_to.alert.accept()
    other = friend.open(page.path, "Bo").order()
    assert (sorted(other), friend.badges()) == (page.shown[1], {})
    assert page.shown[1] != other != order  # by chance once in 240 million


def test_a_story_stays_text_and_reads_from_the_right(friend, tmp_path, request):
    story = f"Max {'كان يا ما كان في قديم الزمان ' * 3}&lt;/script&gt; &amp; {'ن' * 90}"
    images = material(tmp_path)[1]
    project = Project.create(
        tmp_path / "a.curator", write_story(tmp_path / "a.md", [story, *TEXTS[1:]]), images
    )
    request.addfinalizer(project.close)
    project.import_images()
    project.set_title_page(title=MARKUP)
    friend.resize(PHONE)
    text = friend.open(Page(project).path, "Ann").one(".text")
    assert (text.value_of_css_property("direction"), friend.overflows()) == ("rtl", False)
    assert ("</script> &" in text.text, friend.driver.title) == (True, MARKUP)


def test_without_scripts_a_friend_taps_favourites_and_copies_a_reply(friend, project, page):
    friend.command("Emulation.setScriptExecutionDisabled", value=True)
    try:
        text, pictures = friend.open(page.path).text(), len(friend.all("img"))
        assert ("open it in a web browser" in text, pictures, friend.all("button")) == (True, 12, [])
        for name in ("1/a.png", "1/b.png", "2/a.png", "4/c.png"):
            friend.one(f'[data-tag="{page.tags[name]}"]').click()
        friend.one('[data-id="2"] label').click()
        assert list(friend.badges()) == [page.tags["1/b.png"], page.tags["4/c.png"]]
        friend.one("#reply").click()
        reply = friend.driver.execute_script("return getSelection().toString()")
    finally:
        friend.command("Emulation.setScriptExecutionDisabled", value=False)
    project.import_answer(reply.replace("My name:", "My name: Ann"))
    assert chosen(project) == [(1, "Ann", "1/b.png"), (4, "Ann", "4/c.png")]
    assert "This preview" not in friend.open(page.path).text()


def test_a_browser_that_refuses_storage_says_so_and_still_sends(project, page, tmp_path):
    with start_chromium(
        tmp_path / "profile", {"profile.default_content_setting_values.cookies": 2}
    ) as driver:
        friend = Friend(driver, tmp_path / "downloads", PHONE).open(page.path, "Ann")
        assert "will not remember" in friend.text()
        friend.tap(page.tags["1/c.png"])
        friend.press("Review and send")
        project.import_votes(friend.save())
        assert (chosen(project), friend.complaints()) == ([(1, "Ann", "1/c.png")], [])
