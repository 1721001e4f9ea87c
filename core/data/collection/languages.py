"""Each language's function words, which tell the language and say nothing of a subject.

The lists are short on purpose. The usual long ones drop "computer", "fire" and "problem".
"""

from collections.abc import Sequence

_LISTS = {
    "english": """a about above after again against all also am an and any are as at be because
        been before being below between both but by can can't cannot could did didn't do does
        doesn't doing don't during each either for from further had has have having he her here
        hers herself him himself his how however i i'm i've if in into is isn't it it's its itself
        just may me might more most must my myself neither no nor not of on once only onto or other
        our ours ourselves over s shall she should so some such than that that's the their theirs
        them themselves then there therefore these they this those through thus to too under until
        upon us very was wasn't we were what when where whether which while who whom whose why will
        with within without won't would you you're your yours yourself""",
    "german": """aber alle als am an auch auf aus bei beim bin bis da damit dann das dass dem den
        denn der des die dies diese diesem diesen dieser dieses doch du durch ein eine einem einen
        einer eines er es für hat hatte haben ich ihm ihn ihr ihre im in ist kann man mein meine
        mich mir mit nach nicht noch nur ob oder sein seine sich sie sind so über um und uns unter
        vom von vor war waren was wenn wer werden wie wir wird wo wurde zu zum zur""",
    "french": """à au aux avait avec avoir ce ces cet cette comme comment dans de des dont du elle
        elles en est et été était être il ils je la le les leur leurs lui ma mais me mes mon ne nos
        notre nous on ont ou où par pas plus pour que quel quelle qui sa sans se ses si son sont
        sur tout tu un une vos votre vous y""",
    "spanish": """a al como cómo con cual cuando de del desde donde e el él ella ellos en entre era
        es esa ese eso esta está este esto fue ha han hasta hay la las le les lo los más me mi muy
        ni no nos o para pero por porque que qué se ser si sin sobre son su sus también te tu un
        una uno unos y ya yo""",
    "portuguese": """a à ao aos as às até com como da das de do dos e é ela ele eles em entre era
        essa esse esta está este eu foi há isso já lhe mais mas me meu minha muito na não nas no
        nos o os ou para pela pelo por quando que quem são se sem ser seu sua também tem um uma
        você""",
    "italian": """a ad agli ai al alla alle anche che chi ci come con cui da dal dalla degli dei
        del della delle di e è ed era essere gli ha hanno ho i il in io la le lo loro ma mi ne nei
        nel nella non o per perché più quando quello questa questo se si sono su sua sul sulla suo
        tra un una uno""",
    "dutch": """aan al als bij dan dat de deze die dit door een en er had heb hebben heeft hem het
        hij hoe hun ik in is je kan maar me met mijn na naar niet nog of om ook op over te tot u
        uit van voor was wat we wel werd wie wij worden wordt zal ze zich zij zijn zo""",
    "swedish": """alla att av blev de dem den denna deras det detta där du efter eller en ett från
        för hade han hans har hon hur här i inte jag kan man med men mig min mot när och också om
        på sig sin ska som så till under upp ut vad var vi vid är över""",
    "danish": """af alle at blev bliver da de dem den denne der deres det dette du efter eller en
        er et for fra ham han hans har havde hun hvad hvis hvor i ikke jeg kan man med meget men
        mig min noget når og også om op på sig sin skal som til ud var ved vi være""",
    "norwegian": """alle at av ble blir da de dem den denne der deres det dette du eller en er et
        etter for fra hadde han hans har hun hva hvis hvor i ikke jeg kan man med meg men min mye
        noe når og også om opp på seg sin skal som til ut var ved vi være å""",
    "finnish": """ei eivät ennen että he hän hänen ja jo joka jonka jos jotka kanssa kuin kun me
        mikä minä mitä mukaan mutta myös ne niin nyt ole oli olivat olla on ovat se sekä sen siitä
        sinä sitä tai te tämä tämän vaan vain vielä""",
    "polish": """a aby ale bez bo by był była było być co czy dla do gdy go i ich ja jak jako je
        jego jej jest już która które który ma mnie na nad nie o od on ona oraz po pod przez przy
        się są ta tak te tego ten to tylko tym w we z za ze że""",
    "czech": """a aby ale ani by byl byla bylo co do i jak jako je jeho jejich jen jsem jsou již k
        kde když která které který na nebo není o od po podle pro před při s se si tak také ten to
        u už v ve z za ze že""",
    "romanian": """a acest această al ale au ca care ce cel cu că când dacă dar de din după ea ei
        el este eu fi fost iar la lor lui mai nu o pe pentru prin sau se sunt să un unei unui în şi
        și""",
    "hungarian": """a aki akkor ami amely az azt be csak de egy el ez ezt fel ha hogy is kell ki
        között lesz meg mert mint már még nem pedig sem szerint után vagy van volt és én így ő""",
    "turkish": """ama ancak bana ben bir biz bu bunu da daha de değil diye en gibi hem her ile ise
        için kadar ki mi mı nasıl ne o olan olarak onu sen sonra var ve veya ya çok çünkü şu""",
    "indonesian": """ada adalah akan atau bahwa dalam dan dari dengan di dia ia ini itu juga kami
        karena ke kita mereka oleh pada saya sebagai sudah telah tetapi tidak untuk yang""",
    "russian": """а без бы был была были было быть в во вот все вы да для до его ее её если есть же
        за и из или их к как когда который ли меня мне мы на не нет но о об он она они от по под
        при с со так также то только у уже чем что чтобы это этот я""",
    "greek": """αλλά αν από αυτή αυτό για δεν είναι ένα η θα και κατά με μια να ο οι που σε στα στη
        στην στο στον τα τη την της τι το τον του τους των ως ή ήταν ότι""",
    "arabic": """أن أو إلى إن التي الذي بعد بين ثم ذلك على عن في قد كان كانت كل لا لم ما مع من هذا
        هذه هو هي و""",
    "persian": """آن از است اما او این با بر برای به بود تا خود در را شد شده که ما می نیز هم و یا
        یک""",
    "hindi": """इस उस एक और कर का कि की के को तो था थी थे ने नहीं पर भी में यह लिए वह से ही है हैं
        हो""",
}
FUNCTION_WORDS = {language: frozenset(words.split()) for language, words in _LISTS.items()}
NO_LANGUAGE = "none"

_LEAST_SHARE = 0.12  # Prose has 25 to 50%.


def guess_language(words: Sequence[str]) -> str:
    """Guess by function words. ASCII text with few, such as a list, is taken for English."""
    found = {name: sum(w in listed for w in words) for name, listed in FUNCTION_WORDS.items()}
    likeliest = max(found, key=found.__getitem__)
    if found[likeliest] > _LEAST_SHARE * len(words):
        return likeliest
    return "english" if sum(map(str.isascii, words)) >= 0.97 * len(words) else NO_LANGUAGE
