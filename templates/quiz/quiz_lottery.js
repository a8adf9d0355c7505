// Which variant a student gets: the twin of Lottery in grader/bank/variants.py, and tested against it.
const PRIME = 2n ** 61n - 1n;
const PRIMES = [];
for (let n = 2; PRIMES.length < 64; n++) if (PRIMES.every((prime) => n % prime)) PRIMES.push(n);
const fractionBits = (root) => ((root % 1) * 2 ** 32) | 0;
const ROUND_CONSTANTS = PRIMES.map((prime) => fractionBits(Math.cbrt(prime)));

// SHA-256 as eight words. The browser's own is withheld from pages on plain http.
function sha256(text) {
  const bytes = new TextEncoder().encode(text);
  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  const view = new DataView(padded.buffer);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  view.setUint32(padded.length - 4, bytes.length * 8);
  const turn = (word, by) => (word >>> by) | (word << (32 - by));
  let state = PRIMES.slice(0, 8).map((prime) => fractionBits(Math.sqrt(prime)));
  for (let block = 0; block < padded.length; block += 64) {
    const words = new Int32Array(64);
    let [a, b, c, d, e, f, g, h] = state;
    for (let i = 0; i < 64; i++) {
      if (i < 16) words[i] = view.getInt32(block + 4 * i);
      else {
        const [x, y] = [words[i - 15], words[i - 2]];
        const mixed = (turn(x, 7) ^ turn(x, 18) ^ (x >>> 3)) + (turn(y, 17) ^ turn(y, 19) ^ (y >>> 10));
        words[i] = words[i - 16] + words[i - 7] + mixed;
      }
      const first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + ROUND_CONSTANTS[i] + words[i];
      const second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      [a, b, c, d, e, f, g, h] = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
    }
    state = [a, b, c, d, e, f, g, h].map((word, i) => (word + state[i]) | 0);
  }
  return state;
}

function hashed(text) {
  const [high, low] = sha256(text).map((word) => BigInt(word >>> 0));
  return ((high << 32n) | low) % PRIME;
}

// The index of the student's variant, among these names.
function lottery(bank, student, names) {
  const ticket = hashed(`${bank}\0${student}`);
  const scores = names.map((name) => (hashed(name) * ticket) % PRIME);
  return scores.indexOf(scores.reduce((most, score) => (score > most ? score : most)));
}
