/** Git's test: a NUL in the first 8,000 bytes. */
export const isBinary = (start: Uint8Array): boolean => start.subarray(0, 8000).includes(0);
