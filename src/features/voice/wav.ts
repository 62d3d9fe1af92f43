import fs from 'node:fs';
import { codeOf, UsageError } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import type { Audio } from './audio.ts';
import { resampled } from './resample.ts';

type ReadBytes = (position: number, length: number) => Buffer;
type ReadSample = (view: DataView, at: number) => number;

const PCM = 1;
const FLOAT = 3;
const EXTENSIBLE = 0xfffe;
const MIN_RATE = 4000;
const MAX_RATE = 768_000;
const MAX_CHUNKS = 10_000;
const BLOCK_BYTES = 1 << 20;

/** By encoding and the bytes of a sample. */
const SAMPLE_READERS: Record<string, ReadSample> = {
  [`${PCM}/1`]: (view, at) => view.getUint8(at) / 2 ** 7 - 1,
  [`${PCM}/2`]: (view, at) => view.getInt16(at, true) / 2 ** 15,
  [`${PCM}/3`]: (view, at) => (view.getInt8(at + 2) * 2 ** 16 + view.getUint16(at, true)) / 2 ** 23,
  [`${PCM}/4`]: (view, at) => view.getInt32(at, true) / 2 ** 31,
  [`${FLOAT}/4`]: (view, at) => view.getFloat32(at, true),
  [`${FLOAT}/8`]: (view, at) => view.getFloat64(at, true),
};

const CODECS: Record<number, string> = { 2: 'ADPCM', 6: 'A-law', 7: 'µ-law', 17: 'ADPCM', 49: 'GSM', 85: 'MP3' };

const OTHER_FORMATS: [RegExp, string][] = [
  [/^(ID3|\xff[\xf2\xf3\xfa\xfb])/, 'an MP3 file'],
  [/^....ftyp/s, 'an M4A or MP4 file'],
  [/^OggS/, 'an Ogg file'],
  [/^fLaC/, 'a FLAC file'],
  [/^FORM/, 'an AIFF file'],
  [/^.E\xdf\xa3/, 'a WebM file'],
  [/^RIFX/, 'a big-endian WAV file'],
];

const unreadable = (file: string, cause: string): UsageError =>
  new UsageError(`${file} ${cause}. Convert it to plain WAV: ffmpeg -i ${shellWord(file)} converted.wav`);

function findChunks(file: string, read: ReadBytes, size: number): { format: Buffer; start: number; bytes: number } {
  const head = read(0, 12).toString('latin1');
  if (!/^(RIFF|RF64|BW64)....WAVE/s.test(head))
    throw unreadable(file, `is ${OTHER_FORMATS.find(([magic]) => magic.test(head))?.[1] ?? 'not a WAV file'}`);
  let format: Buffer | undefined;
  let data: { start: number; bytes: number } | undefined;
  for (let at = 12, count = 0; at + 8 <= size && count < MAX_CHUNKS; count++) {
    const header = read(at, 8);
    const id = header.toString('latin1', 0, 4);
    const bytes = header.readUInt32LE(4);
    const start = at + 8;
    if (id === 'fmt ') format = read(start, Math.min(bytes, 40));
    // A recorder that wrote to a pipe, or was cut off, has left the size empty or at its largest.
    const isOpenEnded = bytes === 0 || bytes === 0xffffffff;
    if (id === 'data') data = { start, bytes: isOpenEnded ? size - start : Math.min(bytes, size - start) };
    if (format && format.length >= 16 && data) return { format, ...data };
    at = start + bytes + (bytes % 2);
    // Some programs leave out the zero that pads a chunk of odd length.
    if (bytes % 2 === 1 && read(at - 1, 1)[0]) at--;
  }
  throw new UsageError(`${file} is cut off or damaged: it has no ${data ? 'format' : 'sound'}. Save it again.`);
}

function decode(file: string, read: ReadBytes, size: number): Audio {
  const { format, start, bytes } = findChunks(file, read, size);
  const tag = format.readUInt16LE(0);
  const encoding = tag === EXTENSIBLE && format.length >= 26 ? format.readUInt16LE(24) : tag;
  const channels = format.readUInt16LE(2);
  const rate = format.readUInt32LE(4);
  const frameBytes = format.readUInt16LE(12);
  const sampleBytes = frameBytes / channels;
  if (encoding !== PCM && encoding !== FLOAT)
    throw unreadable(file, `is compressed, with ${CODECS[encoding] ?? `codec ${encoding}`}`);
  const readSample = SAMPLE_READERS[`${encoding}/${sampleBytes}`];
  if (!readSample) throw unreadable(file, `has frames of ${frameBytes} bytes for ${channels} channels`);
  if (rate < MIN_RATE || rate > MAX_RATE)
    throw unreadable(file, `has a rate of ${rate} Hz, outside ${MIN_RATE} to ${MAX_RATE}`);

  const blockFrames = Math.ceil(BLOCK_BYTES / frameBytes);
  const readMixed = (from: number, to: number): Float32Array => {
    const mixed = new Float32Array(to - from);
    for (let done = 0; done < mixed.length; done += blockFrames) {
      const block = read(start + (from + done) * frameBytes, Math.min(blockFrames, mixed.length - done) * frameBytes);
      const view = new DataView(block.buffer, block.byteOffset, block.length);
      for (let frame = 0, at = 0; at + frameBytes <= block.length; frame++) {
        let sum = 0;
        for (let channel = 0; channel < channels; channel++, at += sampleBytes) sum += readSample(view, at);
        mixed[done + frame] = Number.isFinite(sum) ? sum / channels : 0;
      }
    }
    return mixed;
  };
  return resampled({ length: Math.floor(bytes / frameBytes), read: readMixed }, rate);
}

function openFile(file: string): number {
  try {
    if (fs.statSync(file).isFile()) return fs.openSync(file, 'r');
  } catch (error) {
    const code = codeOf(error);
    throw new UsageError(code === 'ENOENT' ? `There is no file ${file}.` : `${file} cannot be read (${code}).`);
  }
  throw new UsageError(`${file} is a folder, a pipe or a device. Name a WAV file.`);
}

/** The file's sound, with its channels mixed, for as long as `use` runs. */
export async function withWav<T>(file: string, use: (audio: Audio) => Promise<T>): Promise<T> {
  const descriptor = openFile(file);
  const read: ReadBytes = (position, length) => {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, length, position));
  };
  try {
    const { size } = fs.fstatSync(descriptor);
    if (size === 0) throw new UsageError(`${file} is empty.`);
    return await use(decode(file, read, size));
  } finally {
    fs.closeSync(descriptor);
  }
}
