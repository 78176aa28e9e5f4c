// The ballot's pages: the welcome, one for each passage, and the sending. Users' words go in as text only.

const { book, ballot, marker } = document.documentElement.dataset;
const STORAGE_KEY = `curator-ballot-${ballot}`;
const WELCOME = -1;
const PLACE_NAMES = ["1st", "2nd", "3rd"];
const SWIPE_PIXELS = 50;
const byId = (id) => document.getElementById(id);

let questions = []; // each has its section, its paragraph's id, and its tiles in this reader's order
let state; // all that is remembered
let enlarged = 0;
let isUnsent = false;

document.documentElement.classList.add("live", "loading");
document.addEventListener("DOMContentLoaded", start);

function freshState() {
  const sender = Math.floor(Math.random() * 2 ** 48);
  return { sender, name: "", page: WELCOME, places: 1, time: 0, wasSent: false, verdicts: {}, orders: {} };
}

function recall() {
  try {
    return { ...freshState(), ...JSON.parse(localStorage.getItem(STORAGE_KEY)) };
  } catch {
    return freshState();
  }
}

function remember() {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(state));
  } catch {
    document.body.classList.add("forgetful");
    byId("forgetful").hidden = false;
  }
}

// The time only rises, even if the clock is put back, since it tells the later of two answers.
function noteChange() {
  state.time = Math.max(Date.now(), state.time + 1);
  isUnsent = true;
  remember();
}

function shuffled(items) {
  const keyed = items.map((item) => [Math.random(), item]);
  return keyed.sort((one, other) => one[0] - other[0]).map(([, item]) => item);
}

const current = () => questions[state.page];
const verdictOf = (question) => state.verdicts[question.id] || { places: [], comment: "" };
const placeOf = (tile) => verdictOf(current()).places.indexOf(tile.dataset.tag);
const countChosen = () => questions.filter((question) => verdictOf(question).places.length).length;

function changeVerdict(changes) {
  state.verdicts[current().id] = { ...verdictOf(current()), ...changes };
  noteChange();
}

function choose(tile) {
  const { tag } = tile.dataset;
  const { places } = verdictOf(current());
  const others = places.filter((each) => each !== tag);
  const isTakenBack = state.places > 1 ? places.includes(tag) : places[0] === tag;
  changeVerdict({ places: isTakenBack ? others : [...others.slice(0, state.places - 1), tag] });
  showVerdict();
}

function prepareQuestion(section) {
  const question = { section, id: Number(section.dataset.id), tiles: [...section.querySelectorAll("li")] };
  for (const tile of question.tiles) {
    const image = tile.querySelector("img");
    tile.append(byId("tile").content.cloneNode(true));
    tile.querySelector(".picture").prepend(image);
    tile.querySelector(".picture").onclick = () => choose(tile);
    tile.querySelector(".enlarge").onclick = () => enlarge(question.tiles.indexOf(tile));
  }
  // The middle one's, so that no picture's own shape sets it apart.
  const shapes = [...section.querySelectorAll("img")].map((each) => each.getAttribute("width") / each.getAttribute("height"));
  const shape = shapes.sort((one, other) => one - other)[shapes.length >> 1];
  section.style.setProperty("--shape", Math.min(2, Math.max(0.6, shape)));
  section.classList.toggle("wide", shape > 1.2);
  section.dataset.count = shapes.length;
  return question;
}

function shuffleForReader() {
  for (const { id, tiles, section } of questions) {
    const order = (state.orders[id] = state.orders[id] || shuffled(tiles.map((tile) => tile.dataset.tag)));
    tiles.sort((one, other) => order.indexOf(one.dataset.tag) - order.indexOf(other.dataset.tag));
    section.querySelector("ul").append(...tiles);
    tiles.forEach((tile, index) => {
      tile.querySelector("img").alt = `Picture ${index + 1}`;
      tile.querySelector(".number").textContent = index + 1;
      tile.querySelector(".enlarge").setAttribute("aria-label", `Enlarge picture ${index + 1}`);
    });
  }
}

function showVerdict() {
  const { places } = verdictOf(current());
  const isRanking = state.places > 1 || places.length > 1;
  const nameOf = (place) => (place < 0 ? "" : isRanking ? PLACE_NAMES[place] : "♥\ufe0e Favourite");
  for (const tile of current().tiles) {
    tile.querySelector(".picture").setAttribute("aria-pressed", placeOf(tile) >= 0);
    tile.querySelector(".badge").textContent = nameOf(placeOf(tile));
  }
  for (const button of byId("modes").querySelectorAll("button")) {
    button.setAttribute("aria-pressed", Number(button.dataset.places) === state.places);
  }
  const isFull = places.length >= Math.min(state.places, current().tiles.length);
  const wanted = state.places > 1 ? `${PLACE_NAMES[places.length]} choice` : "favourite";
  byId("hint").textContent = isFull ? "Tap again to take it back" : `Tap your ${wanted}`;
  byId("next").textContent = state.page === questions.length - 1 ? "Finish" : places.length ? "Next" : "Skip";
  byId("next").classList.toggle("primary", places.length > 0);
  byId("status").textContent = `${countChosen()} of ${questions.length} chosen`;
  byId("progress").value = countChosen();
  const place = current().tiles[enlarged] ? placeOf(current().tiles[enlarged]) : -1;
  byId("choose").textContent = nameOf(place) || `Choose this (${enlarged + 1} of ${current().tiles.length})`;
  byId("choose").classList.toggle("primary", place >= 0);
}

function enlarge(index) {
  const { tiles } = current();
  enlarged = (index + tiles.length) % tiles.length;
  const { src, alt } = tiles[enlarged].querySelector("img");
  Object.assign(byId("large").querySelector("img"), { src, alt });
  showVerdict();
  if (!byId("large").open) {
    byId("large").showModal();
    byId("choose").focus();
  }
}

function show(page) {
  state.page = state.name ? Math.max(WELCOME, Math.min(page, questions.length)) : WELCOME;
  const sheets = [byId("welcome"), ...questions.map((question) => question.section), byId("send")];
  const sheet = sheets[state.page + 1];
  for (const each of sheets) each.hidden = each !== sheet;
  byId("large").close();
  byId("top").hidden = byId("steps").hidden = !current();
  if (current()) {
    sheet.querySelector("ul").before(byId("modes"));
    sheet.append(byId("remark"));
    byId("comment").value = verdictOf(current()).comment;
    showVerdict();
  } else if (state.page === WELCOME) {
    byId("name").value = state.name;
  } else {
    showSending();
  }
  sheet.querySelector("[tabindex]").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function turnTo(page) {
  show(page);
  remember();
}

function forgetReader() {
  const isAgreed = confirm(`Start afresh, as someone else? This page will forget ${state.name}'s choices.`);
  if (isAgreed) {
    state = freshState();
    shuffleForReader();
  }
  return isAgreed;
}

// Once an answer has gone, another name is another person, whose answer must not replace it.
function begin(event) {
  event.preventDefault();
  const name = byId("name").value.trim();
  const isOther = state.wasSent && name.toLowerCase() !== state.name.toLowerCase();
  if (isOther && !forgetReader()) return;
  state.name = name;
  const open = questions.findIndex((question) => !verdictOf(question).places.length);
  turnTo(open < 0 ? questions.length : open);
}

function onKey(event) {
  if (!current() || event.target.matches("textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
  const { tiles } = current();
  const { open } = byId("large");
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (step) {
    open ? enlarge(enlarged + step) : turnTo(Math.max(0, state.page + step));
  } else if (tiles[event.key - 1] && !event.repeat) {
    choose(tiles[event.key - 1]);
  } else if (event.key.toLowerCase() === "z") {
    open ? byId("large").close() : enlarge(Math.max(0, tiles.indexOf(event.target.closest("li"))));
  }
}

function followSwipes(image) {
  let from = null;
  image.addEventListener("touchstart", ({ touches }) => {
    from = touches.length === 1 && visualViewport.scale < 1.05 ? touches[0].clientX : null;
  });
  image.addEventListener("touchend", ({ changedTouches }) => {
    const distance = from === null ? 0 : changedTouches[0].clientX - from;
    if (Math.abs(distance) > SWIPE_PIXELS) enlarge(enlarged - Math.sign(distance));
  });
}

function resume() {
  state = recall();
  shuffleForReader();
  show(state.page);
}

function start() {
  for (const each of document.querySelectorAll(".preview")) each.remove();
  questions = [...document.querySelectorAll(".question")].map(prepareQuestion);
  const clicks = {
    back: () => turnTo(state.page - 1),
    next: () => turnTo(state.page + 1),
    "to-send": () => turnTo(questions.length),
    rename: () => turnTo(WELCOME),
    earlier: () => enlarge(enlarged - 1),
    later: () => enlarge(enlarged + 1),
    choose: () => choose(current().tiles[enlarged]),
    close: () => byId("large").close(),
    save: saveAnswer,
    copy: copyAnswer,
    share: shareAnswer,
    restart: () => forgetReader() && turnTo(WELCOME),
  };
  for (const [id, handler] of Object.entries(clicks)) byId(id).addEventListener("click", handler);
  for (const button of byId("modes").querySelectorAll("button")) {
    button.onclick = () => {
      state.places = Number(button.dataset.places);
      remember();
      showVerdict();
    };
  }
  byId("start").onsubmit = begin;
  byId("answer").oncopy = () => noteSent(COPIED);
  byId("comment").oninput = ({ target }) => changeVerdict({ comment: target.value });
  followSwipes(byId("large").querySelector("img"));
  addEventListener("keydown", onKey);
  addEventListener("storage", ({ key }) => key === STORAGE_KEY && resume()); // the page is open twice
  addEventListener("beforeunload", (event) => {
    if (isUnsent && document.body.classList.contains("forgetful")) event.preventDefault();
  });
  resume();
  remember();
  byId("share").hidden = !navigator.canShare?.({ files: [answerFile()] });
  byId("save").classList.toggle("primary", byId("share").hidden);
  byId("start").hidden = false;
  document.documentElement.classList.remove("loading");
}
