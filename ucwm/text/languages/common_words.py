"""The commonest words of some languages in the Latin alphabet, by which a sentence gives its language away."""

_WORDS = {
    "en": """the and of to is are was you your my it this that what how why with for have has not can do does
        please will would from they we i be been there which want need hello thanks""",
    "de": """der die das den dem des ein eine einen einem einer und oder aber ist sind war wurde wurden wird
        werden nicht kein keine ich du er sie es wir ihr mein meine meinen meinem meiner dein deine mir mich dir
        uns mit von zu zum zur auf aus bei nach im vom wie wo wann warum wer was kann kannst habe haben hat bin
        bitte danke noch schon auch sehr dass wenn diese dieser dieses nichts heute guten hallo gibt soll muss
        welche in an""",
    "fr": """le la les un une des du de et ou mais est sont suis je tu il elle nous vous ils mon ma mes ton
        votre vos notre ce cette ces qui que quoi quel quelle quels ne pas plus dans sur pour avec sans au aux
        en ai avez ont comment pourquoi quand combien peux peut pouvez veux voudrais fait faire bonjour merci
        oui moi se son sa a on c'est j'ai n'est n'a n'ai qu'est s'il d'un d'une qu'il""",
    "es": """el la los las un una unos del de al y o pero es son soy estoy esta este esto estos yo tu mi mis su
        sus se me te le lo que cual como cuando donde por para con sin en no muy hay ha he han tengo tiene puedo
        puede puedes quiero necesito hacer hola gracias porque nada todo usted fue ser sobre favor buenos a""",
    "it": """il lo la gli le un una uno di del della dei delle degli nel nella alla e ma sono sei io mi ti si
        mio mia tuo che chi cosa come dove quando per con senza non ho hai ha hanno posso puoi voglio vorrei
        questo questa molto ciao grazie anche qual quale stato stata da in a i""",
    "pt": """o os as um uma de do da dos das no na nos em e ou mas foi sou estou eu ele ela voce meu minha seu
        sua que qual como quando onde por para com sem nao muito tenho tem posso pode quero preciso fazer isso
        esse essa obrigado obrigada ola ainda bom ao me se a""",
    "nl": """de het een en maar is zijn ben ik jij je hij wij mijn uw niet geen van voor met op naar bij uit dat
        dit deze die wat hoe waar waarom wanneer heb heeft hebben kan kun wil wordt nog ook graag bedankt er te
        in""",
    "sv": """och att det den ett en jag du vi han hon inte min mitt har kan vill ska som med till av vad hur var
        hej tack jeg ikke og er hvad hva hvor hvordan til af mit takk i""",
    "pl": """nie jest jak jaka jaki czy co to na do w z i ale dla od po mam moja moje mnie mi ja jestem gdzie
        kiedy dlaczego tak jsem je se jako kde""",
    "ro": "si este sunt nu cu la de pe din pentru care ce cum unde mea meu am vreau eu un o",
    "tr": "bir ve bu ne ben sen benim mi mu nedir neden nerede ile ama var yok daha merhaba istiyorum",
    "id": """yang dan di ke dari ini itu saya aku anda kamu tidak belum sudah bisa apa bagaimana dengan untuk
        ada adalah akan tolong terima kasih""",
    "tl": "ang ng mga sa na ako ko mo ay hindi ano paano po salamat ito",
    "sw": "na ya wa kwa ni za katika yangu sana habari asante nini tafadhali",
    "fi": "ja on ei ole olen se mutta kuinka miten miksi minun kiitos",
    "hu": "a az egy nem hogy van meg mit hol vagy",
    "hi": "hai hain nahi nahin kya kaise mera meri mujhe aap aur ka ki ke ko mein raha rahi",
}

COMMON_WORDS = {code: frozenset(words.split()) for code, words in _WORDS.items()}

_ALSO_ENGLISH = """a i o e y w z an in on no me to do am as is was die den war hat bin son sin con come plus
    pour ton comment ma met van ben per favor ha hay he ale os em im er ai de la el du di da del der al le mi si
    se te lo dir var min med till vi hon mitt mo ko ya sa po na ni ka ki ke ja mu pe nu din care mam ada dan meg
    dat op wat dos com dove aux au sans et en un est es co mit av af az ne ti chi soy hindi ou ve sen des los
    las"""
ALSO_ENGLISH = frozenset(_ALSO_ENGLISH.split())
"""Words of the other lists that English text has too, if only as slang, in a name or as an abbreviation."""
