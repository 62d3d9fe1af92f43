export function chunk(id, body, size = body.length) {
  const header = Buffer.from(`${id}    `, 'latin1');
  header.writeUInt32LE(size, 4);
  return Buffer.concat([header, body, Buffer.alloc(body.length % 2)]);
}

export const riff = (...chunks) => chunk('RIFF', Buffer.concat([Buffer.from('WAVE'), ...chunks]));

export function formatChunk({ rate = 16_000, channels = 1, bits = 16, tag = 1, isExtensible = false } = {}) {
  const body = Buffer.alloc(isExtensible ? 40 : 16);
  body.writeUInt16LE(isExtensible ? 0xfffe : tag, 0);
  body.writeUInt16LE(channels, 2);
  body.writeUInt32LE(rate, 4);
  body.writeUInt16LE((channels * bits) / 8, 12);
  body.writeUInt16LE(bits, 14);
  if (isExtensible) body.writeUInt16LE(tag, 24);
  return chunk('fmt ', body);
}

/** A quarter of a second of a tone, at half of the full level. */
export function toneBytes({ rate = 16_000, channels = 1, bits = 16, tag = 1, hertz = 440 } = {}) {
  const width = bits / 8;
  const bytes = Buffer.alloc(Math.floor(rate / 4) * channels * width);
  for (let at = 0; at < bytes.length; at += width) {
    const value = 0.5 * Math.sin((2 * Math.PI * hertz * Math.floor(at / width / channels)) / rate);
    if (tag === 3) bytes[bits === 32 ? 'writeFloatLE' : 'writeDoubleLE'](value, at);
    else if (bits === 8) bytes[at] = Math.round(128 + value * 128);
    else bytes.writeIntLE(Math.round(value * 2 ** (bits - 1)), at, width);
  }
  return bytes;
}

export const toneWav = (format = {}) => riff(formatChunk(format), chunk('data', toneBytes(format)));
