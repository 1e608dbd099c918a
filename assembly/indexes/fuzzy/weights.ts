// The weights of the evidence in score.ts. bench/fuzzy/fit.mjs writes their values.

export const BIAS: f32 = -9.91;
/** The reference's smallness: among few rows, a likeness is seldom chance. */
export const SMALL_REFERENCE: f32 = 1.26;
/** The cosine of the weighted grams. */
export const COSINE: f32 = 5.21;
/** Only spaces and punctuation differ. */
export const SAME_LETTERS: f32 = 4.08;
/** The share of the input's weight that the row has. */
export const COVERED: f32 = 0.81;
/** The root of the weight that both have. */
export const SHARED: f32 = 3.64;
/** The weightiest word of the input that the row has. */
export const RAREST_FOUND: f32 = 4.47;
/** The weightiest word of the input that the row lacks. */
export const RAREST_LACKING: f32 = -1.56;
/** The weight of the row that the input lacks. */
export const SURPLUS: f32 = -0.43;
/** Each lacks the other's rarest word, times the reference's smallness. */
export const RAREST_REPLACED: f32 = -3.63;
/** The same, times the share of the input that is Chinese characters. Two of those are a whole name. */
export const IDEOGRAPH_REPLACED: f32 = -3.7;
/** Each lacks the other's first word, times the reference's smallness. */
export const FIRST_REPLACED: f32 = -4.17;
/** The numbers, their order or the signs conflict. */
export const OTHER_NUMBER: f32 = -4.4;
/** Only codes conflict. */
export const OTHER_CODE: f32 = -1.36;
