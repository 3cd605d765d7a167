# Completion of tablefs for fish.

# Only the first word is the command: a store may be named like one.
function __tablefs_command_is
    set -l words (commandline -opc)
    contains -- "$words[2]" $argv
end

complete -c tablefs -l help -d 'show help'
complete -c tablefs -n __fish_use_subcommand -l version -d 'print the version'
{{- range $command := .Commands}}
complete -c tablefs -n __fish_use_subcommand -f -a {{index .Names 0}} -d '{{fish .Usage}}'
{{- range .Flags}}
complete -c tablefs -n '__tablefs_command_is {{join $command.Names " "}}' -l {{.Name}}{{if .Value}} -x{{end}} -d '{{fish .Usage}}'
{{- end}}
{{- end}}
