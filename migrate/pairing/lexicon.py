"""The words that pairing knows. Any other word is only the same as itself.

Most look-alikes are told by the shape of their difference, in contrast.py. `OPPOSITES` is for
those that two authors also worded differently, which leaves no shape.
"""

# They say nothing of what a step is about.
GRAMMAR = """a an the this that these those it its them they we i me my our your you their his her
    him is are was were be been being am has have had do does did will should must can now
    then and so as at by for from in into of on onto to with via using use when while if there
    which what some just please given re ll ve s still also called labelled labeled verify"""
# Nor do these, unless a step has no other word: "Tap Display".
VAGUE = """button btn icon tab screen page view field box bar link row cell tile chip section option
    element area panel pane nav navigation rail toolbar sidebar dropdown picker fab checkbox app
    application dialog modal alert popup sheet prompt banner toast text label entry
    header where user
    successfully visible shown displayed appear present see read say contain exist"""
ARTICLES = "a an the this that my your their"
FOREIGN_ARTICLES = """der die das den dem eine einen el la los las una le les une l il lo gli os
    um uma het een"""
# With one of these, a text is English. Other languages have "in", "app" and "button" too.
ENGLISH = """the and with from that this are should shown displayed visible appear verify scroll
    close save add delete back search submit enable disable allow deny new edit wait is it of
    make load restore"""

# Each line is one word, known by its first spelling. A `_` joins the words of a phrase.
SYNONYMS = """
    tap click press hit touch select choose pick open go navigate visit switch_to head_to show
    type enter input fill fill_in fill_out write provide key_in set
    launch relaunch cold_start start_the_app start_app open_the_app open_app
    verify assert ensure make_sure check_that confirm_that validate expect check_the check_if
    hold long_press longpress press_and_hold tap_and_hold long_tap
    back go_back return navigate_back navigate_up leave exit
    close dismiss
    scroll swipe drag slide flick
    login log_in sign_in signin log_on sign_on authenticate log_into sign_into
    logout log_out sign_out signout log_off sign_off
    signup sign_up register
    checkout check_out
    enable turn_on switch_on toggle_on activate opt_in
    disable turn_off switch_off toggle_off deactivate opt_out
    tick check_off tick_off
    new create compose start_a_new add_a_new create_a_new
    restore recover
    delete remove trash erase bin
    search find look_up look_for query
    submit send
    confirm confirmation
    allow grant permit
    deny decline reject refuse do_n't_allow do_not_allow
    continue proceed
    finish done complete
    save keep
    edit change modify update
    cart basket bag
    settings preferences
    photo picture image
    song track
    email mail e_mail
    password passcode
    favorite favourite
    first top
    again once_more
    not no_longer n't cannot gone absent missing disappear vanish go_away goes_away went_away lack
    not is_removed are_removed was_removed been_removed is_deleted was_deleted been_deleted
    """
# Verbs that say no more than the recording does: "Tap Save" is "Save".
PLAIN_VERBS = "tap type launch"

# Each turns a step into its opposite, and two cancel out: "is not empty".
NEGATIONS = """not no never none nothing nobody nowhere neither nor non without except unless
    off hidden empty disable fail wrong invalid incorrect
    dont doesnt isnt arent cant wont deny unavailable uncheck untick"""
FOREIGN_NEGATIONS = """nicht kein keine keinen keiner ohne nie pas sans aucun aucune jamais sin
    nunca ningún ninguna não nao sem senza niet geen zonder inte ikke ej ingen ei bez nem
    не нет без ні değil yok tidak bukan tanpa không chưa δεν μην לא אין لا ليس لم غير नहीं 안"""
# With one of these, a text is Portuguese, where "no" is a preposition.
PORTUGUESE = "botão em tela ecrã ícone opção não uma clico clique clicar"
# These have no space around them.
NEGATING_PARTS = "不 没 沒 未 无 無 非 勿 解除 取消 ない ません なし なく 않 없 못 해제 ไม่"
# Added to a step, they make it another one.
WEIGHTY = "out up down all only instead both half twice double other another cancel undo stop"

NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty"""
ORDINALS = "last first second third fourth fifth sixth seventh eighth ninth tenth"
# Before one stem, any two of these are opposed: lock and unlock, import and export.
PREFIXES = "un de dis non in im ir il en ex up down over under mis anti a"

# A step that gets something out of the way, and that often only one platform has.
ASIDES = """dismiss allow deny accept permission cookie keyboard tooltip upsell popup popover
    snackbar biometric fingerprint face decline"""
# And one that only a layout needs.
DETOURS = "drawer sidebar overflow hamburger reveal"
ANSWERS = "close allow deny skip accept ok not no thanks later got permission"
# The buttons of such a step.
ASIDE_LABELS = "allow, don't allow, not now, no thanks, got it, maybe later, skip"
# Steps that lead with a word of one line have the same purpose, whatever the button is called.
PURPOSES = """back close cancel
    confirm submit save finish apply ok continue place"""

# On each line, the words before a `/` are opposed to those after it.
OPPOSITES = """
    open expand show reveal maximize / close collapse hide minimize
    add new put deposit insert attach / delete withdraw clear detach
    save apply confirm submit ok yes accept allow approve agree / discard deny abort
    save apply confirm submit ok yes accept approve place / cancel
    delete / restore
    delete / archive
    start play resume begin / stop pause end
    login / logout / signup
    enable / disable
    increase raise more larger bigger louder plus up higher / decrease lower less fewer smaller
    increase raise plus increment / reduce minus decrement quieter
    high highest max maximum best / low lowest min minimum worst / medium
    up / down
    left / right
    next forward / previous rewind
    before earlier / after later
    above / below
    ascending / descending
    newest latest / oldest earliest
    cheapest / expensive priciest
    dark night / light
    public everyone / private
    online / offline
    buy purchase / sell refund
    submit sent outgoing / receive incoming
    success succeed pass / error failure
    true / false
    full / empty
    portrait / landscape
    front / rear
    small / medium / large
    copy / paste / cut
    daily / weekly / monthly / yearly annual
    today / tomorrow / yesterday
    monday / tuesday / wednesday / thursday / friday / saturday / sunday
    january / february / march / april / june / july / august / september / october / november
    celsius metric / fahrenheit imperial
    pickup / delivery
    debit / credit / cash
    ein an öffnen / aus schließen
    hinzufügen speichern / entfernen löschen verwerfen
    abrir añadir agregar guardar aceptar / cerrar eliminar quitar borrar descartar rechazar
    ouvrir ajouter enregistrer accepter / fermer supprimer retirer annuler refuser
    ligar ativar / desligar desativar
    activar encender / desactivar apagar
    aan / uit
    включить / выключить отключить
    上 / 下
    открыть добавить сохранить / закрыть удалить отменить
    开 開 / 关 關 閉
    加 / 删 刪 削 除 减 減
    オン / オフ
    추가 / 삭제
    """
