declare module '@xterm/headless/lib-headless/xterm-headless.js' {
  export { Terminal } from '@xterm/headless';
}
