// Draws the cells of a headless xterm as an SVG. Each run of text is pinned to its cells, so any font lines up.
const [CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, BASELINE, MARGIN] = [8.4, 19, 14, 14, 20];
const FONTS = "ui-monospace, 'SF Mono', Menlo, Consolas, 'DejaVu Sans Mono', monospace";
/** Fonts leave gaps between these, so they are drawn: in a cell of 2 by 2, from the top left. */
const LINES = {
  '─': 'M0 1H2',
  '│': 'M1 0V2',
  '╭': 'M1 2V1.45Q1 1 2 1',
  '╮': 'M1 2V1.45Q1 1 0 1',
  '╰': 'M1 0V.55Q1 1 2 1',
  '╯': 'M1 0V.55Q1 1 0 1',
};

const escaped = (text) => text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
const rounded = (number) => +number.toFixed(1);

/** Neighbouring cells with the same `keyOf`, but for those that have none. */
function runsOf(cells, keyOf) {
  const runs = [];
  for (const [x, cell] of cells.entries()) {
    const [key, last] = [keyOf(cell), runs.at(-1)];
    if (key && last?.key === key && last.x + last.cells.length === x) last.cells.push(cell);
    else if (key) runs.push({ key, x, cells: [cell] });
  }
  return runs;
}

function cellsOf(line, { foreground, background, indexed }) {
  const colourOf = (value, isRgb) => (isRgb ? `#${value.toString(16).padStart(6, '0')}` : indexed(value));
  return Array.from({ length: line.length }, (_, x) => {
    const cell = line.getCell(x);
    const ink = cell.isFgDefault() ? foreground : colourOf(cell.getFgColor(), cell.isFgRGB());
    const paper = cell.isBgDefault() ? undefined : colourOf(cell.getBgColor(), cell.isBgRGB());
    const [fill, behind] = cell.isInverse() ? [paper ?? background, ink] : [ink, paper];
    const opacity = cell.isDim() ? ' opacity=".6"' : '';
    const style = [
      `fill="${fill}"${opacity}`,
      cell.isBold() && 'font-weight="bold"',
      cell.isItalic() && 'font-style="italic"',
      cell.isUnderline() && 'text-decoration="underline"',
    ];
    const stroke = `stroke="${fill}"${opacity}`;
    return { text: cell.getChars().trim(), behind, stroke, style: style.filter(Boolean).join(' ') };
  });
}

function rowOf(cells, y) {
  const top = MARGIN + y * CELL_HEIGHT;
  const left = (x) => rounded(MARGIN + x * CELL_WIDTH);
  const widthOf = (run) => rounded(run.cells.length * CELL_WIDTH);
  const tints = runsOf(cells, ({ behind }) => behind).map(
    (run) =>
      `<rect x="${left(run.x)}" y="${top}" width="${widthOf(run)}" height="${CELL_HEIGHT}" fill="${run.key}" shape-rendering="crispEdges"/>`,
  );
  const lines = runsOf(cells, ({ text, stroke }) => LINES[text] && text + stroke).map((run) => {
    const [{ text, stroke }] = run.cells;
    const across = (part) => rounded(left(run.x) + (part * widthOf(run)) / 2);
    const down = (part) => rounded(top + (part * CELL_HEIGHT) / 2);
    const path = LINES[text].replace(/([MHVQ])([\d. ]+)/g, (_, step, numbers) => {
      const placed = numbers.split(' ').map((part, at) => (step === 'V' || at % 2 ? down(part) : across(part)));
      return step + placed.join(' ');
    });
    return `<path d="${path}" fill="none" ${stroke}/>`;
  });
  const words = runsOf(cells, ({ text, style }) => text && !LINES[text] && style).map((run) => {
    const fit = run.cells.length > 1 ? ` textLength="${widthOf(run)}"` : '';
    const text = escaped(run.cells.map((cell) => cell.text).join(''));
    return `<text x="${left(run.x)}" y="${top + BASELINE}"${fit} ${run.key}>${text}</text>`;
  });
  return [...tints, ...lines, ...words].join('');
}

/** `colours` has the `foreground`, the `background`, and `indexed(n)` for the terminal's own. */
export function terminalSvg(terminal, colours, title) {
  const buffer = terminal.buffer.active;
  const lines = Array.from({ length: buffer.length }, (_, y) => buffer.getLine(y));
  const used = lines.slice(0, lines.findLastIndex((line) => line.translateToString().trim()) + 1);
  const [width, height] = [terminal.cols * CELL_WIDTH, used.length * CELL_HEIGHT].map((size) =>
    Math.round(size + 2 * MARGIN),
  );
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="${FONTS}" font-size="${FONT_SIZE}" role="img">`,
    `<title>${escaped(title)}</title>`,
    `<rect width="${width}" height="${height}" rx="10" fill="${colours.background}"/>`,
    ...used.map((line, y) => rowOf(cellsOf(line, colours), y)).filter(Boolean),
    '</svg>\n',
  ].join('\n');
}
