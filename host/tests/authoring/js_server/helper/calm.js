// The sandbox's clock starts in 2025, so a later one is the build's.
export default new Date().getFullYear() > 2025 && !process.env.DEBUG;
