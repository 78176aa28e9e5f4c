"use strict";
// An answer as text. Its layout is described in curator/formats/answers.py, which reads it.

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

function numberBytes(value, count) {
  return Array.from({ length: count }, (_, place) => Math.floor(value / 256 ** (count - 1 - place)) % 256);
}

function hexBytes(hex) {
  return hex.match(/../g).map((pair) => parseInt(pair, 16));
}

function textBytes(text) {
  const bytes = new TextEncoder().encode(text);
  return [...numberBytes(bytes.length, 2), ...bytes];
}

function crc32(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

// Ten bytes make a word of sixteen letters.
function base32Words(bytes) {
  const bits = bytes.map((byte) => byte.toString(2).padStart(8, "0")).join("");
  const padded = bits.padEnd(Math.ceil(bits.length / 80) * 80, "0");
  return padded.replace(/.{5}/g, (five) => BASE32[parseInt(five, 2)]).match(/.{16}/g);
}

function verdictBytes({ id, tags, places, comment }) {
  const shown = [...places, ...tags.filter((tag) => !places.includes(tag)).sort()];
  return [...numberBytes(id, 3), shown.length, places.length, ...shown.flatMap(hexBytes), ...textBytes(comment)];
}

function answerText({ marker, book, title, sender, name, time, verdicts }) {
  const heading = [...hexBytes(book), ...numberBytes(sender, 6), ...numberBytes(time, 6), ...textBytes(name)];
  const body = [...heading, ...verdicts.flatMap(verdictBytes)];
  const words = [marker, ...base32Words([...numberBytes(body.length, 3), ...numberBytes(crc32(body), 4), ...body])];
  const lines = words.join(" ").match(/\S+(?: \S+){0,3}/g);
  return [
    `An answer for Curator: ${name}'s choices for "${title}".`,
    "Copy all of this message and paste it into Curator's window.",
    "",
    ...lines,
    "",
  ].join("\n");
}
