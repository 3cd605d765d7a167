# Completion of tablefs for bash.

_tablefs() {
	local current=$2 previous=$3 words= valued=
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		words='{{range .Commands}}{{index .Names 0}} {{end}}--version'
	else
		case ${COMP_WORDS[1]} in
{{- range .Commands}}
		{{join .Names " | "}})
			words='{{range .Flags}}{{join .Spellings " "}} {{end}}'
			valued='{{range .Flags}}{{if .Value}}{{join .Spellings " "}} {{end}}{{end}}'
			;;
{{- end}}
		esac
		# No file name is offered as the value of a flag.
		[[ " $valued" != *" $previous "* ]] || return 0
		if [[ $current != -* ]]; then
			compopt -o default
			return 0
		fi
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words --help" -- "$current")
}

complete -F _tablefs tablefs
