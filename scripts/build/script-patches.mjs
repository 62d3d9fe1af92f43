import fs from 'node:fs';
import { replace } from './patch-plugin.mjs';

const PACKAGE = '@jitl/quickjs-wasmfile-release-sync';

export const scriptPatches = [
  {
    // Its loader for ES modules needs import.meta. The one for CommonJS is the same without that.
    name: 'QuickJS loads its wasm from our package',
    file: `${PACKAGE}/dist/index.mjs`,
    apply(source, emit) {
      emit('quickjs.wasm', fs.readFileSync(`node_modules/${PACKAGE}/dist/emscripten-module.wasm`));
      return replace(source, `"${PACKAGE}/emscripten-module"`, '"./emscripten-module.cjs"');
    },
  },
];
