// The source imports "./x.js" for "./x.ts", as ES modules require.
module.exports = (request, options) => {
  // scripts/test-peers.js names a folder that has another Babylon.
  const basedir = process.env.DRAPE_BABYLON;
  if (basedir && /^@babylonjs\/(core|loaders|serializers)\b/.test(request))
    return options.defaultResolver(request, { ...options, basedir });
  try {
    return options.defaultResolver(request, options);
  } catch (error) {
    if (!request.endsWith(".js")) throw error;
    return options.defaultResolver(request.replace(/\.js$/, ".ts"), options);
  }
};
