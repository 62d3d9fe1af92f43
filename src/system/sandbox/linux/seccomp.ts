// A system call filter for what namespaces do not separate: the kernel's keyring, a virtual machine's channel to its
// host, and on the machine's own network its abstract Unix sockets.
type Instruction = [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];

const CALLS = {
  x64: { arch: 0xc000003e, socket: 41, socketpair: 53, keyring: [248, 249, 250] },
  arm64: { arch: 0xc00000b7, socket: 198, socketpair: 199, keyring: [217, 218, 219] },
};
/** It can open sockets without a system call. */
const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;
const [AF_UNIX, AF_VSOCK, SOCK_STREAM, SOCK_SEQPACKET] = [1, 40, 1, 5];
const OFFSETS = { call: 0, arch: 4, firstArgument: 16, secondArgument: 24 };

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const mask = (bits: number): Instruction => [0x54, 0, 0, bits];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const EPERM: Instruction = [0x06, 0, 0, 0x00050001];
const ENOSYS: Instruction = [0x06, 0, 0, 0x00050026];
const ifEqual = (value: number, ...then: Instruction[]): Instruction[] => [[0x15, 0, then.length, value], ...then];
const unlessEqual = (value: number, then: Instruction): Instruction[] => [[0x15, 1, 0, value], then];
const ifAtLeast = (value: number, then: Instruction): Instruction[] => [[0x35, 0, 1, value], then];

/** The compiled filter. Undefined on a processor whose call numbers are not known here. */
export function seccompFilter(refusesUnixSockets: boolean): Buffer | undefined {
  if (process.arch !== 'x64' && process.arch !== 'arm64') return undefined;
  const { arch, socket, socketpair, keyring } = CALLS[process.arch];
  const families = refusesUnixSockets ? [AF_VSOCK, AF_UNIX] : [AF_VSOCK];
  // Half of a datagram pair can still send to any address.
  const connectedPairs = [SOCK_STREAM, SOCK_SEQPACKET].flatMap((type) => ifEqual(type, ALLOW));
  const program = [
    load(OFFSETS.arch),
    ...unlessEqual(arch, ENOSYS),
    load(OFFSETS.call),
    ...ifAtLeast(X32_CALLS, ENOSYS),
    ...[...keyring, IO_URING_SETUP].flatMap((call) => ifEqual(call, ENOSYS)),
    ...ifEqual(socket, load(OFFSETS.firstArgument), ...families.flatMap((family) => ifEqual(family, EPERM)), ALLOW),
    ...(refusesUnixSockets
      ? ifEqual(socketpair, load(OFFSETS.secondArgument), mask(0xf), ...connectedPairs, EPERM)
      : []),
    ALLOW,
  ];
  const words = program.flatMap(([code, ifTrue, ifFalse, operand]) => [
    code | (ifTrue << 16) | (ifFalse << 24),
    operand,
  ]);
  return Buffer.from(Uint32Array.from(words).buffer);
}
