" The read-only CozoScript of ucwm's rules, with patterns.
if exists("b:current_syntax") | finish | endif

syntax match cozoRelation "\<\K\k*\ze\s*\["
syntax match cozoHead "\%(?\|\<\K\k*\)\ze\s*\[[^][]*\]\_s*\%(:=\|<-\)"
syntax match cozoCall "\<\K\k*\ze("
syntax match cozoDefines ":=\|<-"
syntax match cozoNumber "\<\d[0-9_]*\%(\.\d*\)\=\%([eE][+-]\=\d\+\)\="
syntax keyword cozoKeyword not or in
syntax keyword cozoConstant true false null
syntax region cozoString start="'" skip="\\." end="'"
syntax region cozoString start='\z(_*\)"' end='"\z1'

syntax match cozoMatch "\<\%(match\|longest\)\s*\[" nextgroup=cozoPattern skipwhite skipempty
syntax region cozoPattern contained start="'" skip="\\." end="'" contains=cozoWords,cozoClass,cozoPiece,cozoMark
syntax match cozoWords contained +"[^"]*"+
syntax match cozoClass contained "@[[:keyword:]-]\+"
syntax match cozoPiece contained "[<{]\@1<=\k\+"
syntax match cozoMark contained "[][(){}<>|?+!]\|\~\d*\|\<_\>"

syntax match cozoComment "#.*" contains=cozoDirective
syntax match cozoDirective contained "\%(^\s*#\s*\)\@<=@\k\+"
syntax region cozoBlock start="/\*" end="\*/" contains=cozoBlock
syntax sync fromstart

highlight default link cozoHead Function
highlight default link cozoRelation Identifier
highlight default link cozoPiece Identifier
highlight default link cozoCall Special
highlight default link cozoDefines Operator
highlight default link cozoMark Operator
highlight default link cozoNumber Number
highlight default link cozoKeyword Keyword
highlight default link cozoMatch Keyword
highlight default link cozoConstant Constant
highlight default link cozoString String
highlight default link cozoPattern String
highlight default link cozoWords String
highlight default link cozoClass Type
highlight default link cozoComment Comment
highlight default link cozoBlock Comment
highlight default link cozoDirective PreProc

let b:current_syntax = "cozo"
