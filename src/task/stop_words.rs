//! Stop word lists.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::document::Language;

/// Grouped by word class, including the tokens that contractions are split into.
const ENGLISH: [&str; 8] = [
    "a an the this that these those each every either neither some any no all both few many much more most other \
     another such same own",
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself she her hers \
     herself it its itself they them their theirs themselves",
    "who whom whose which what when where why how whether",
    "be am is are was were been being have has had having do does did doing can cannot could may might must shall \
     should will would",
    "about above across after against along among around at before behind below between by down during for from in \
     into of off on onto out over per through to toward towards under until up upon via with within without",
    "and or but nor so yet if because although though while unless since as than",
    "not also just only very too then there here now again once",
    "'s 'm 're 've 'd 'll n't s t ca wo sha ai",
];

/// Dictionary forms, which is what Japanese tokens are compared by. Any single hiragana is a stop word too.
const JAPANESE: [&str; 5] = [
    "この その あの どの これ それ あれ どれ ここ そこ あそこ どこ こちら そちら こう そう どう こんな そんな どんな これら それら \
     このような そのような このように そのように こうした そうした",
    "私 わたし 僕 我々 あなた 彼 彼女 彼ら 自分 何 誰 いつ たち 達",
    "から まで より など って ので のに けど けれど でも しか だけ ほど ばかり ながら とも または あるいは および 及び ならびに \
     また そして しかし ただし なお さらに もしくは",
    "する いる ある なる れる られる せる させる ない ます です だ のだ んだ ようだ そうだ たい できる 出来る おる いう よる つく おく \
     くる いく しまう くださる 下さる いただく である",
    "こと もの ため とき ところ よう ほう わけ はず とても もう まだ お ご 御 的だ さん 等",
];

/// Spelled with `е` instead of `ё`.
const RUSSIAN: [&str; 6] = [
    "я меня мне мной мы нас нам нами ты тебя тебе тобой вы вас вам вами он его него ему нему им ним нем она ее нее ей \
     ней ею нею оно они их них ими ними себя себе собой",
    "мой моя мое мои моего моей моих моем моим мою наш наша наше наши нашего нашей наших ваш ваша ваше ваши свой своя \
     свое свои своего своей своих своем своим своими свою этот эта это эти этого этой этому этом этим этих этими эту \
     тот та то те того той тому том тем тех ту такой такая такое такие весь вся все всего всей всех всем всю сам сама",
    "кто что чего чем кого кому где куда когда как какой какая какие почему который которая которое которые которого \
     которой которому котором которым которых которыми которую",
    "быть был была было были буду будет будут есть может могут можно надо нужно",
    "в во на с со к ко по о об обо от до из у за над под при про для без через между перед после около из-за",
    "и а но или да либо если чтобы хотя потому поэтому так также тоже не ни нет же ли бы вот уже еще только даже очень \
     там тут здесь тогда ну ведь лишь более",
];

/// Whether `lower`, a token in lower case with straight quotes, is a function word of `language`.
pub fn is_stop_word(language: Language, lower: &str) -> bool {
    type StopWordSet = LazyLock<FxHashSet<&'static str>>;
    fn build_set(classes: &[&'static str]) -> FxHashSet<&'static str> {
        classes.iter().flat_map(|class| class.split_whitespace()).collect()
    }
    static SETS: [StopWordSet; 3] = [
        StopWordSet::new(|| build_set(&ENGLISH)),
        StopWordSet::new(|| build_set(&JAPANESE)),
        StopWordSet::new(|| build_set(&RUSSIAN)),
    ];
    let Some(index) = Language::ALL.iter().position(|&listed| listed == language) else { return false };
    let words = &SETS[index];
    match language {
        Language::Japanese if matches!(lower.parse(), Ok('ぁ'..='ん')) => true,
        Language::Russian if lower.contains('ё') => words.contains(&*lower.replace('ё', "е")),
        _ => words.contains(lower),
    }
}
