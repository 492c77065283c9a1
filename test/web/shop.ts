// A small catalogue for the page's tests: every type of field, and one product that is markup wherever it can be.
export const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=2</script><b>bold</b> &amp;';
export const MARKUP_FIELD = "<i>kind</i>";

const COLOURS = ["red", "green", "blue"];
const THINGS = ["kettle", "lantern", "satchel", "compass"];

export const products = Array.from({ length: 120 }, (_, i) => ({
  id: `p${i}`,
  name: `${COLOURS[i % 3]} ${THINGS[i % 4]} ${i}`,
  about: `A sturdy ${THINGS[i % 4]} for walking trips. ${"It lasts for years. ".repeat(i % 5)}`.trim(),
  colour: COLOURS[i % 3],
  maker: `Maker ${i % 11}`,
  [MARKUP_FIELD]: i % 2 === 0 ? "even" : "odd",
  onSale: i % 5 === 0,
  price: 10 + i / 4,
  serial: 9007199254740993n + BigInt(i),
  added: new Date(Date.UTC(2024, 0, 1 + 6 * i)).toISOString().slice(0, 10),
}));

export const trap = {
  id: `"><svg onload=alert(1)>#?&`,
  name: MARKUP,
  about: `A zebra ${MARKUP}`,
  colour: MARKUP,
  [MARKUP_FIELD]: "javascript:alert(1)",
};

export const schema = {
  id: "id",
  fields: { name: "text", about: { type: "text", analyzer: "english" }, colour: "keyword", maker: "keyword" },
};
