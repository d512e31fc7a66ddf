"""The HTML page in headless Chromium: $CHROMIUM, or else the one on PATH."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

DUMP = Path(__file__).resolve().parents[1] / "data/dump"
OFFLINE = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    " --disable-component-update --disable-sync"
)


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or set CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=OFFLINE.split())


@pytest.fixture
def show(browser, run, tmp_path):
    """Opens a command's page. The test fails on any console error or request."""
    page = browser.new_page(viewport={"width": 1400, "height": 2200})
    file = tmp_path / "page.html"
    complaints = []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("dialog", complaints.append)
    page.on("request", lambda r: r.url == file.as_uri() or complaints.append(r.url))

    def open_page(*arguments, status=0):
        run(*arguments, "--html", file, status=status)
        page.goto(file.as_uri())
        settle(page)
        return page

    yield open_page
    page.close()
    assert complaints == []


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")


def picture(page):
    settle(page)
    return page.locator("#map").evaluate("(canvas) => canvas.toDataURL()")


def column(page, number):
    return page.locator(f"#buffers tbody td:nth-child({number})").all_inner_texts()


def test_shows_the_reports_figures(show, analyze):
    page = show("analyze", DUMP, "--module=jit_loss")
    peak = analyze(DUMP, "--module=jit_loss")["spaces"][0]["peak"]
    expect(page.locator("h1")).to_have_text("jit_loss needs 101 MiB of device memory")
    expect(page.locator("#flame-title")).to_contain_text(f"at slot {peak['slot']}")
    expect(page.locator("#count")).to_contain_text(f"{len(peak['arrays'])} of")
    assert page.evaluate("bytesAt(state.moment)") == peak["bytes"]


def test_shows_the_advice_and_the_roles(show, analyze):
    arguments = DUMP, "--module=jit_loss"
    page, report = show("analyze", *arguments), analyze(*arguments)
    expect(page.locator("#advice")).to_have_text(f"To do: {report['to_do']}")
    expect(page.locator("#roles div")).to_have_count(sum(map(bool, report["roles"].values())))
    assert set(column(page, 4)) <= {role for role, size in report["roles"].items() if size}
    page.locator("#grouping").select_option("role")
    expect(page.locator("#flame")).to_contain_text("arguments")


def test_shows_the_steps_to_a_budget(show, analyze):
    arguments = DUMP, "--module=jit_loss", "--budget=1"
    page = show("analyze", *arguments, status=1)
    expect(page.locator("#advice")).to_contain_text("No steps were found that reach 1 B.")
    expect(page.locator("#advice li")).to_have_count(len(analyze(*arguments, status=1)["steps"]))


def test_zoom_pan_and_reset(show):
    page = show("analyze", DUMP, "--module=jit_loss")
    whole = picture(page)
    page.locator("#map").hover()
    page.mouse.wheel(0, -500)
    zoomed = picture(page)
    page.mouse.down()
    page.mouse.move(300, 600)
    page.mouse.up()
    assert len({whole, zoomed, picture(page)}) == 3
    page.get_by_text("Reset zoom").click()
    assert picture(page) == whole


def test_search_and_sort(show):
    page = show("analyze", DUMP, "--module=jit_loss")
    undimmed = picture(page)
    page.locator("#search").fill("TANH f32[8192")
    assert column(page, 1) and all("tanh" in row for row in column(page, 7))
    assert picture(page) != undimmed

    def starts():
        return [int(life.split("\N{EN DASH}")[0]) for life in column(page, 3)]

    page.locator("#search").fill("")
    unsorted = starts()
    page.get_by_role("button", name="Live").click()
    assert starts() == sorted(unsorted) != unsorted
    page.locator("#search").fill("no such buffer")
    assert column(page, 1) == []


def test_a_selection_shows_in_every_view(show):
    page = show("analyze", DUMP, "--module=jit_loss")
    before = picture(page)
    name = column(page, 1)[3]
    page.locator("#buffers tbody tr").nth(3).click()
    expect(page.locator("#details b")).to_have_text(name)
    expect(page.locator("#flame .chosen")).to_contain_text(name)
    assert picture(page) != before

    area = page.locator("#map").bounding_box()
    page.locator("#map").click(position={"x": area["width"] * 0.6, "y": area["height"] * 0.5})
    clicked = page.locator("#details b").inner_text()
    assert clicked != name
    expect(page.locator("#buffers .chosen td").first).to_have_text(clicked)

    at_peak = column(page, 1)
    page.locator("#load").click(position={"x": 80, "y": 100})
    expect(page.locator("#flame-title")).to_contain_text("In use")
    assert len(column(page, 1)) < len(at_peak)


def test_a_finding_selects_its_buffer(show):
    page = show("analyze", DUMP, "--module=1")
    page.locator(".finding", has_text="every iteration").click()
    expect(page.locator("#details b")).to_have_text("copy")


def test_dark_theme_repaints(show):
    page = show("analyze", DUMP, "--module=1")
    light = picture(page)
    page.locator("#theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 24)")
    assert picture(page) != light


def test_hostile_op_name_stays_text(show, tmp_path):
    name = "</script><!--<script><img src=x onerror=alert(1)>'/*DATA*/"
    module = tmp_path / "hostile.hlo"
    module.write_text(f'i = f32[64] iota(), iota_dimension=0, metadata={{op_name="{name}"}}')
    page = show("analyze", module)
    assert column(page, 7) == [name]
    expect(page.locator("img")).to_have_count(0)


def test_module_without_bytes(show, tmp_path):
    module = tmp_path / "empty.hlo"
    module.write_text("a = f32[0] parameter(0)")
    expect(show("analyze", module).locator("#count")).to_contain_text("0 of 0")


def test_bare_packing(show, tmp_path):
    lifetimes = tmp_path / "lifetimes.csv"
    lifetimes.write_text("id,lower,upper,size\na,0,9000000000,1024\nb,5,7,1024\n")
    page = show("pack", lifetimes)
    expect(page.locator("h1")).to_contain_text("packed into 2 KiB")
    assert sorted(column(page, 1)) == ["a", "b"]
