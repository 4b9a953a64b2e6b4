/** The code loads during the build, when there is no host, and runs on from a snapshot. */

export const phase = { isRunning: false, isServer: false };
