// The other half of WebGLTransport.
mergeInto(LibraryManager.library, {
  $paintWar: {
    links: {},
    last: 0,
    failure: "",
    // The caller frees it.
    allocate: function (text) {
      var size = lengthBytesUTF8(text) + 1;
      var buffer = _malloc(size);
      stringToUTF8(text, buffer, size);
      return buffer;
    },
  },

  PaintWarOpen__deps: ["$paintWar"],
  PaintWarOpen: function (url) {
    var link = { received: [], hasOpened: 0, closeCode: 0 };
    try {
      link.socket = new WebSocket(UTF8ToString(url));
    } catch (cause) {
      // As on mixed content or a bad URL.
      paintWar.failure = cause.message;
      return 0;
    }
    link.socket.onopen = function () { link.hasOpened = 1; };
    link.socket.onclose = function (event) { link.closeCode = link.closeCode || event.code; };
    link.socket.onmessage = function (event) {
      // A hidden tab gets no frames, so nothing polls. Starting again later is quicker than working through a backlog.
      if (link.received.push(event.data) > 2000) {
        link.received = [];
        link.closeCode = 1006;
        link.socket.close();
      }
    };
    paintWar.links[++paintWar.last] = link;
    return paintWar.last;
  },

  PaintWarFailure: function () { return paintWar.allocate(paintWar.failure); },

  PaintWarHasOpened: function (handle) { return paintWar.links[handle].hasOpened; },

  PaintWarCloseCode: function (handle) { return paintWar.links[handle].closeCode; },

  PaintWarSend: function (handle, text) { paintWar.links[handle].socket.send(UTF8ToString(text)); },

  PaintWarReceive: function (handle) {
    var text = paintWar.links[handle].received.shift();
    return text === undefined ? 0 : paintWar.allocate(text);
  },

  PaintWarDispose: function (handle) {
    paintWar.links[handle].socket.close();
    delete paintWar.links[handle];
  },
});
