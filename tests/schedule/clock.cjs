// Preloaded into the CLI: SIGUSR2 moves its clock on by the milliseconds in the file CLOCK_FILE, fires the timers that
// this passes, and deletes the file. CLOCK_START sets the time at which it starts.
const fs = require('node:fs');

const realNow = Date.now;
let offset = process.env.CLOCK_START ? Date.parse(process.env.CLOCK_START) - realNow() : 0;
Date.now = () => realNow() + offset;

const timers = new Set();
for (const name of ['setTimeout', 'setInterval']) {
  const real = globalThis[name];
  globalThis[name] = (callback, ms = 0, ...rest) => {
    const handle = real(callback, ms, ...rest);
    if (ms >= 1000) timers.add({ handle, at: Date.now() + ms, isOnce: name === 'setTimeout', callback });
    return handle;
  };
}

process.on('SIGUSR2', () => {
  offset += Number(fs.readFileSync(process.env.CLOCK_FILE, 'utf8'));
  for (const { handle, at, isOnce, callback } of [...timers]) {
    if (handle._destroyed || at > Date.now()) continue;
    if (isOnce) clearTimeout(handle);
    callback();
  }
  fs.rmSync(process.env.CLOCK_FILE);
});
