// What the kernel asks of JavaScript. None of these calls back in, so memory does not move during them.

/** Throws. */
export declare function outOfMemory(): void;

export declare function fillRandom(start: usize, length: u32): void;

/** Folds one character with its combining marks, and gives the length of what it wrote. */
export declare function foldText(rule: i32, start: usize, length: u32, target: usize): u32;

/** Whether a character must be folded together with the one before it. */
export declare function joinsPrevious(codePoint: u32): bool;
