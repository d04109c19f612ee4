# Other MCP servers, whose tools the bot uses.
server-down = The server { $server } is not running, or cannot be reached.
    .hint = Go on without it.
server-slow = The server { $server } did not answer in time.
server-failed = The server { $server } could not do it.
    .hint = It says: { $reason }
use-server = have the server { $server } run { $act }
