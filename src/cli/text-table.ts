const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Hangul}\u30a0-\u30ff\uff01-\uff60\p{Emoji_Presentation}]/gu;

/** In terminal cells. */
function widthOf(text: string): number {
  return [...text.replace(/\p{M}/gu, '').replace(WIDE, '  ')].length;
}

/** The first row is the header. Columns that hold only figures are set to the right. */
export function textTable(rows: string[][]): string[] {
  const columns = rows[0].map((_, at) => ({
    width: rows.reduce((widest, row) => Math.max(widest, widthOf(row[at])), 0),
    isFigures: rows.length > 1 && rows.slice(1).every((row) => /^[\d,.]+%?$/.test(row[at])),
  }));
  return rows.map((row) => {
    const cells = row.map((cell, at) => {
      const padding = ' '.repeat(columns[at].width - widthOf(cell));
      return columns[at].isFigures ? padding + cell : cell + padding;
    });
    return cells.join('  ').trimEnd();
  });
}
