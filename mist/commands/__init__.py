"""The subcommands of `mist`.

A command's options name the function that runs it as "module:name", so that `--help` imports nothing
heavy. That function takes the parsed arguments, and returns an exit status or None.
"""

COMMANDS = ("mist.commands.options:add_commands", "mist_book.commands:add_commands")
