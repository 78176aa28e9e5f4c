// The last page: the reader's choices, and the ways to send them. It shares one scope with ballot.js.

const COPIED = "Copied. Now paste it into your reply.";

function choiceItem(question, page) {
  const { places, comment } = verdictOf(question);
  const favourite = question.tiles.find((tile) => tile.dataset.tag === places[0]);
  const [item, button, caption] = ["li", "button", "span"].map((name) => document.createElement(name));
  caption.textContent = `${page + 1}${comment.trim() ? " ✎" : ""}`;
  button.append(favourite ? favourite.querySelector("img").cloneNode() : "Not chosen", caption);
  button.setAttribute("aria-label", `Passage ${page + 1}, ${favourite ? "chosen" : "not chosen"}`);
  button.onclick = () => turnTo(page);
  item.append(button);
  return item;
}

// A passage that was never touched is left out, so that an answer from another sitting stands there.
function showSending() {
  const touched = questions.filter((question) => question.id in state.verdicts);
  const verdicts = touched.map((question) => ({
    ...verdictOf(question),
    id: question.id,
    tags: question.tiles.map((tile) => tile.dataset.tag),
  }));
  byId("answer").value = answerText({ ...state, marker, book, title: document.title, verdicts });
  byId("ways").hidden = !touched.length;
  byId("rename").hidden = state.wasSent;
  byId("thanked").textContent = state.name;
  byId("tally").textContent = `${countChosen()} of ${questions.length} chosen`;
  byId("sent").textContent = "";
  byId("choices").replaceChildren(...questions.map(choiceItem));
}

function answerFile() {
  const name = state.name.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim();
  return new File([byId("answer").value], `Curator answer ${name}.txt`, { type: "text/plain" });
}

function noteSent(message) {
  isUnsent = false;
  state.wasSent = byId("rename").hidden = true;
  remember();
  byId("sent").textContent = message;
}

function saveAnswer() {
  const file = answerFile();
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name }).click();
  noteSent(`Look for “${file.name}” in your downloads, and attach it to your reply.`);
}

async function copyAnswer() {
  byId("answer").select();
  try {
    await navigator.clipboard.writeText(byId("answer").value);
  } catch {
    // Some phones give a local file no clipboard but the old command.
    if (!document.execCommand("copy")) return noteSent("Copy all of the text below, and paste it into your reply.");
  }
  noteSent(COPIED);
}

function shareAnswer() {
  navigator.share({ files: [answerFile()] }).then(
    () => noteSent("Shared."),
    (error) => error.name === "AbortError" || saveAnswer(),
  );
}
