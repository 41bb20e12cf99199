"""Generated tables in the code pages that spreadsheets save, mostly digits and English as real ones are."""
# ruff: noqa: RUF001

import random

WORDS = {
    "cp1252": [
        "Köln Zürich München Düsseldorf Größe Müller Straße Jürgen Österreich Nürnberg für Bär",
        "Orléans Besançon café Hélène François été Nîmes île crème Noël août Évry",
        "Málaga José Muñoz España sí Cádiz León Peña Ávila año Jesús Córdoba",
        "São João ação Conceição não Brasília Goiânia Belém avô Maceió Antônio Pará",
        "Malmö Åre Västerås Göteborg Tromsø Ærø København Jyväskylä Bodø Håkon Søren Umeå",
        "£5 €12 20°C m² 5µg ±2 ½ “ok” it’s 3–4 ©2024 n°4",
    ],
    "cp1250": [
        "Łódź Kraków Gdańsk Wrocław Poznań Białystok Częstochowa Toruń Rzeszów Paweł mąż żółty",
        "Plzeň České Děčín Třebíč Přerov Jiří Dvořák Kroměříž Havířov Žďár muž Břeclav",
    ],
    "cp1254": ["İstanbul İzmir Muğla Eskişehir Şanlıurfa Diyarbakır Ağrı Çankırı kadın hayır Ayşe Iğdır"],
    "cp1251": ["Москва Казань Новосибирск Самара да нет Иванов Ольга Пермь мужской женский Омск"],
    "cp1253": ["Αθήνα Θεσσαλονίκη Πάτρα Ηράκλειο ναι όχι Λάρισα Βόλος Γιώργος Μαρία Χανιά Ρόδος"],
    "cp1255": ["ירושלים חיפה אשדוד נתניה כן לא זכר נקבה דוד שרה רחובות אילת"],
    "cp1256": ["القاهرة الرياض جدة دبي نعم لا ذكر أنثى محمد فاطمة بغداد عمان"],
    "gb18030": ["北京市 上海市 广州市 深圳市 是 否 男 女 张伟 已完成 杭州 成都"],
    "big5": ["台北市 高雄市 台中市 新竹縣 是 否 男 女 陳志明 已完成 桃園 花蓮"],
    "cp932": ["東京都 さいたま市 大阪府 つくば市 はい いいえ 男性 女性 田中 カード 札幌 完了"],
    "cp949": ["서울특별시 부산광역시 대구광역시 인천광역시 예 아니오 남자 여자 김민수 완료 서울 제주"],
}
_ENGLISH = ["London", "Leeds", "active", "closed", "New York", "pending", "Smith", "other"]


def tables(encoding, count, seed=0):
    """Yield texts of 3 to 2,000 rows, in which from one cell to a whole column is outside ASCII."""
    draw = random.Random(f"{encoding} {seed}")
    for _ in range(count):
        words = draw.sample(draw.choice(WORDS[encoding]).split(), draw.choice([1, 2, 4, 12]))
        rows = draw.choice([3, 10, 40, 200, 2000])
        share = draw.choice([0, 0.1, 1, 1])
        delimiter = draw.choice(",;\t")
        numbers = draw.choice([1, 3, 8])
        has_english = draw.random() < 0.5
        lines = [["note", *(f"value{index}" for index in range(numbers)), *["status"] * has_english]]
        sure = draw.randrange(rows)
        for row in range(rows):
            note = draw.choice(words if row == sure or draw.random() < share else _ENGLISH)
            values = [f"{draw.uniform(0, 900):.2f}" for _ in range(numbers)]
            lines.append([note, *values, *[draw.choice(_ENGLISH)] * has_english])
        yield "".join(delimiter.join(line) + "\r\n" for line in lines)
