#compdef tablefs

local -a commands=(
{{- range .Commands}}
	'{{index .Names 0}}:{{zsh .Usage}}'
{{- end}}
)

if ((CURRENT == 2)); then
	if [[ $PREFIX == -* ]]; then
		compadd -- --help --version
	else
		_describe command commands
	fi
	return
fi

shift words
((CURRENT--))
case $words[1] in
{{- range .Commands}}
{{join .Names " | "}})
	_arguments -S \
{{- range $flag := .Flags}}{{range .Spellings}}
		'{{.}}{{if $flag.Value}}={{end}}[{{zshFlag $flag.Usage}}]{{with $flag.Value}}:{{.}}: {{end}}' \
{{- end}}{{end}}
		'--help[show help]' '*:file:_files'
	;;
{{- end}}
esac
