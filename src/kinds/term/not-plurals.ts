// Common words that are spelt like the plural of a shorter word or code, and are none: `its` is not several of `IT`.
const WORDS = `
  its his hers ours yours theirs this thus was has does goes uses yes plus minus versus always perhaps sometimes besides
  towards whereas unless news means series species gas bus lens bias alias atlas canvas chaos iris status bonus campus
  census focus virus basis axis tennis mrs los las des paris texas kansas`;

/** In each case that a rule which minds case may meet. */
export const NOT_PLURALS: string[] = WORDS.trim()
  .split(/\s+/)
  .flatMap((word) => [word, word.toUpperCase(), word[0].toUpperCase() + word.slice(1)]);
