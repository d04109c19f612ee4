# Other MCP servers, whose tools the bot uses.
server-down = 服务 { $server } 没有运行，或者连不上。
server-slow = 服务 { $server } 没有及时回应。
server-failed = 服务 { $server } 没能完成。
use-server = 让服务 { $server } 执行 { $act }
