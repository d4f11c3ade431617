import { accessSync, constants, statSync } from "node:fs";
import { dirname, extname } from "node:path";
import { getSystemErrorMap } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { quoted, type ReportOptions } from "./terminal.js";

export interface OutputOptions extends ReportOptions {
  output: string;
  overwrite?: boolean;
}

export const extensionOf = (path: string): string => extname(path).toLowerCase();

/** Whatever goes wrong in `work` comes out as one sentence about the file. */
export async function aboutFileAsync<T>(failure: string, path: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (cause) {
    const { errno, message, path: other } = cause as NodeJS.ErrnoException;
    const fault = getSystemErrorMap().get(errno!)?.[1] ?? message;
    throw new Error(`${failure} ${quoted(path)}: ${other && other !== path ? `${quoted(other)}: ` : ""}${fault}`, {
      cause,
    });
  }
}

/** Refuses, before the work is done, an output that could not be written or that is an input under any name. */
export const checkOutputAsync = (
  path: string,
  extensions: string[],
  inputs: string[],
  overwrite = false,
): Promise<void> =>
  aboutFileAsync("cannot write", path, () => {
    if (!extensions.includes(extensionOf(path))) throw new Error(`its name must end in ${extensions.join(" or ")}.`);
    accessSync(dirname(path), constants.W_OK);
    const old = statSync(path, { throwIfNoEntry: false, bigint: true });
    if (old && !old.isFile()) throw new Error("it is not a file.");
    const isInput = inputs
      .map((input) => statSync(input, { bigint: true }))
      .some(({ dev, ino }) => dev === old?.dev && ino === old.ino);
    if (isInput && !overwrite) throw new Error("it is an input. Give another name, or --overwrite.");
  });

export const writeWholeAsync = (path: string, contents: string | Uint8Array): Promise<void> =>
  aboutFileAsync("cannot write", path, () => writeFileAtomic(path, Buffer.from(contents)));
