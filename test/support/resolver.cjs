// The source imports "./x.js" for "./x.ts", as ES modules require.
module.exports = (request, options) => {
  try {
    return options.defaultResolver(request, options);
  } catch (error) {
    if (!request.endsWith(".js")) throw error;
    return options.defaultResolver(request.replace(/\.js$/, ".ts"), options);
  }
};
