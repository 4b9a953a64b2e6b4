import { promises } from "./fs.ts";

export const { readFile, readdir, stat, access, writeFile, appendFile, copyFile, rename, unlink, mkdir, rmdir, rm } = promises;
export default promises;
