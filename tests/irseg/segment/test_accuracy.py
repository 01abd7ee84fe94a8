"""A floor under the shipped model's accuracy, on sentences written for this test.

They are model-labelled, in Peking University's standard with a personal name as one word.
"""

from itertools import accumulate, pairwise

SENTENCES = """
市政府 昨天 公布 了 新 的 住房 补贴 办法
今年 前 三 季度 出口 总额 比 去年 同期 略 有 下降
两 国 代表 就 边境 贸易 问题 交换 了 意见
暴雨 导致 山区 多 条 公路 中断
消防 队员 连夜 把 被 困 的 村民 转移 到 安全 地带
央行 宣布 下调 存款 利率
这家 企业 的 利润 主要 来自 海外 市场
投资者 担心 原材料 价格 继续 上涨
法院 认为 被告 应当 承担 全部 赔偿 责任
合同 期满 后 双方 可以 协商 续签
未经 许可 不得 转让 土地 使用权
患者 服药 后 出现 头晕 和 恶心 的 症状
医生 建议 高血压 病人 少 吃 盐
孩子 发烧 三 天 了 还 一直 咳嗽
这种 疫苗 需要 在 低温 环境 下 保存
研究 人员 在 化石 中 发现 了 羽毛 的 痕迹
植物 通过 光合作用 释放 氧气
望远镜 拍 到 了 遥远 星系 的 图像
实验 结果 与 理论 预测 基本 一致
服务器 重启 以后 数据库 无法 连接
请 先 备份 文件 再 升级 操作系统
这个 算法 占用 的 内存 太 多
忘记 密码 的 用户 可以 用 手机 登录
路由器 的 信号 穿 不 过 两 堵 墙
这 件 羽绒服 又 轻 又 暖和
快递 到 得 很 快 但是 包装 破 了
客服 答应 明天 给 我 退款
冰箱 的 噪音 比 想象 中 小
把 土豆 切 成 小 块 放 进 锅 里
奶奶 包 的 饺子 特别 好吃
起锅 之前 撒 一点 葱花 和 胡椒粉
我们 打算 国庆节 去 云南 旅游
从 杭州 到 南京 的 火车 票 已经 卖 完 了
酒店 离 海边 只有 几 分钟 的 路程
博物馆 每逢 星期一 闭馆
守门员 在 最后 时刻 扑 出 了 点球
她 第一 次 参加 马拉松 就 获得 了 冠军
教练 对 年轻 队员 的 表现 十分 满意
这部 电影 改编 自 一 本 畅销 小说
观众 的 掌声 久久 不能 平息
他 从小 跟着 父亲 学习 书法
月光 静静地 洒 在 湖面 上
老人 坐 在 门口 望 着 远处 的 田野
一阵 秋风 吹 落 了 满 树 的 黄叶
唐代 的 诗人 喜欢 描写 边塞 风光
考古 学家 在 古墓 里 找到 了 青铜器
陈晓峰 担任 这 所 中学 的 校长
记者 刘雅琴 在 成都 采访 了 几 位 司机
赵明远 和 同事 一起 完成 了 设计
爱因斯坦 的 理论 改变 了 物理学
研究生 正在 研究 生命 的 起源
他 说 的 确实 有 道理
结婚 的 和 尚未 结婚 的 都 来 了
门 把手 坏 了 你 别 把 手 夹 住
这些 年轻人 才 开始 工作
学校 缺少 懂 外语 的 人才
你 周末 有 没有 时间 陪 我 逛街
我 实在 想 不 起来 钥匙 放 在 哪儿 了
大家 齐心协力 终于 渡过 了 难关
圖書館 的 開放 時間 延長 了
颱風 過後 許多 農民 損失 慘重
這 間 餐廳 的 服務 態度 很 好
"""
# A few points under what the model scores, so that retraining passes and a fault does not.
FLOOR = 0.91


def spans(words):
    return set(pairwise(accumulate(map(len, words), initial=0)))


def f1(engine, method):
    shared = total = 0
    for line in SENTENCES.strip().splitlines():
        right, found = spans(line.split()), spans(engine.cut(line.replace(" ", ""), method))
        shared, total = shared + len(right & found), total + len(right) + len(found)
    return 2 * shared / total


def test_the_default_method_stays_accurate(engine):
    assert f1(engine, "learned") >= FLOOR
