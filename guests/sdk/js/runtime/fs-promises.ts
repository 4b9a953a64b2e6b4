import { promises } from "./fs.ts";

export const { readFile, readdir, stat, access, writeFile } = promises;
export default promises;
